"""Whether each row of a comparison beats the baseline, and why."""
