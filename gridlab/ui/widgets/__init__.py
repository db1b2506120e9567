"""Buttons, sliders and the like. Each draws itself and registers the same box for clicks."""
