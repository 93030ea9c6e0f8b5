"""One file for each command, with a `register(app)`."""
