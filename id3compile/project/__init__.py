"""The project file, and all that keeps its outputs current: gates, staleness and history."""
