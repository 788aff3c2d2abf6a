"""One module for each use case: its options, its reply, and a picklable function from the one to the other."""
