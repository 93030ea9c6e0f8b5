"""The built-in suites and the papers' published figures."""
