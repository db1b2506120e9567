"""Watch tabular reinforcement learning happen."""
