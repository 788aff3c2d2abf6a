"""Gainwood's service. Only `app.main:app` is public; every other module is internal."""
