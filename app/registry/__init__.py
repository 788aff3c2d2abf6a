"""Trees served from memory, with SQL as the record of them, their aliases and the jobs that make them."""
