"""The one executor: compiles a game to WebAssembly, and lists its states or plays it."""
