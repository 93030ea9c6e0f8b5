"""From a suite and the user's options to a list of runs, each with its identity."""
