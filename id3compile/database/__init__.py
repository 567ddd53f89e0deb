"""Read from databases, and never write to them."""
