"""The tabs of the window. They never import each other."""
