"""Gainwood. Only `app.main:app` is public; every other module is internal."""

__version__ = "1.0.0"
