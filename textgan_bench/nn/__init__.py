"""Networks, sampling and training steps that methods share."""
