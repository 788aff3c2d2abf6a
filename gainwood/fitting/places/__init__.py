"""Estimating a card's place: drawing its zones, smoothing their effects, and naming them."""
