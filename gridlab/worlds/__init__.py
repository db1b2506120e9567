"""Levels, Blackjack and Gymnasium environments, each compiled into a world table."""
