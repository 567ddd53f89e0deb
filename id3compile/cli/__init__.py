"""Thin commands: parse, call, print, exit. Each imports what it needs only when it runs."""
