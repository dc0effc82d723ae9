"""Skilled play: a policy that is learned by playing the compiled game."""
