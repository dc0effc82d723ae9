"""The intermediate representation: the core as blocks and jumps over numbered slots."""
