"""The checks that every method, task and metric must pass."""
