"""Training one run: phases, checkpoints, random streams and shared stages."""
