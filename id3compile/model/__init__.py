"""The tree, its interpreter and its file format."""
