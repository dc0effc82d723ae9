"""Proves what play can never do, and joins that with the search to answer questions."""
