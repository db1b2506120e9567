"""Worlds as tables, the agents, the one loop and the exact solver. Needs numpy alone."""
