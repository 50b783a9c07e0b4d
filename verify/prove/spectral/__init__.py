"""Bounds by the extreme eigenvalues, and determinants."""
