"""Plays games as the sampler does, but keeps a record of each, and can play one again otherwise."""
