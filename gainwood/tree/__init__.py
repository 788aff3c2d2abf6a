"""Exact CART: searching cuts, growing, pruning, predicting and explaining."""
