"""Gainwood beside its peers. `make bench` measures speed and memory; `benchmarks.accuracy` measures trees."""
