"""Planning, training, scoring and launching runs."""
