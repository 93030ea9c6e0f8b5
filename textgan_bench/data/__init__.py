"""The oracle, corpus readers, downloads and tokenising."""
