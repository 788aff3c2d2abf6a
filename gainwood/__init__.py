"""Gainwood."""
