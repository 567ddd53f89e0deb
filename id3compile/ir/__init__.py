"""The intermediate form that every target reads: a node table and numbered rules."""
