"""Scores of token arrays and likelihood functions, one file for each family."""
