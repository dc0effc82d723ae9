"""A referee for games in chat. Only `console`, `irc` and `discord` know of a network."""
