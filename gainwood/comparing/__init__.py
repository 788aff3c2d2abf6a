"""What differs between two scorecards, in words and in their own units."""
