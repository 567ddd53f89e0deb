"""The built-in Jinja2 templates and JSON Schemas."""
