"""Finds witnesses: real games that get to what lint asks about."""
