"""The built-in tasks: where a suite's data comes from."""
