"""Records, their store and statistics."""
