"""Blind sheets for human raters."""
