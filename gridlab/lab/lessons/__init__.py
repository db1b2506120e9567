"""Prepared experiments: their files, running them, and what they measure."""
