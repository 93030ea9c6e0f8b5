"""Carrying out a plan: in this process, in a pool of workers, or on Slurm."""
