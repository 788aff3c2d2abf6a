"""The compiled loops over the bytes of cells. They check no index: Arrow vouches for its offsets."""
