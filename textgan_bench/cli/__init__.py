"""Parsing and printing, one file for each command."""
