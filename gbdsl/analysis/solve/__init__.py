"""Exact odds and best play, from the graph of all the states of a game."""
