"""The compiled loops of a card's search."""
