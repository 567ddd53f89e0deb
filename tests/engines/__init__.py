"""Real SQL engines for tests: how each starts, and how to load a table into it."""
