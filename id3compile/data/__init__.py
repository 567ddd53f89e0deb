"""Files, records and frames into one typed table."""
