"""A tree in other forms: free functions over a `Tree`."""
