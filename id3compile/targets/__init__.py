"""Quoting, literals and limits for each language. Templates get finished values."""
