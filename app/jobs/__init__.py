"""Where work runs: in a worker process or on a Dask cluster, with a deadline and a way to stop it."""
