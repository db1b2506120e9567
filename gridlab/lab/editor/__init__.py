"""The editor without its window: drafts, undo, and what a level allows."""
