"""Consequences of equations between vectors and matrices."""
