"""What a user does with a run, without a window."""
