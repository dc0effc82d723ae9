"""Writes WebAssembly for the kernels and for each game, and runs it."""
