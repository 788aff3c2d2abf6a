"""Making a new card from a stored one.

The old card's totals are an offset, and the regression estimates how far each of its figures should move.
"""
