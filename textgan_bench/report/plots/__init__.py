"""Training curves and temperature frontiers."""
