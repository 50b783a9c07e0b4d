"""Text to a typed term: names, definitions and the infix operators. Nothing is executed."""
