"""Several agents or settings against each other: side by side, and over many seeds."""
