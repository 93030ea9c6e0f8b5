"""A search for settings that gives every method the same number of trials."""
