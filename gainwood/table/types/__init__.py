"""Giving each column a type: from its own cells, or from a stored tree's schema."""
