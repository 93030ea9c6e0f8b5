"""The checks that every method must pass, on corpora small enough to enumerate."""
