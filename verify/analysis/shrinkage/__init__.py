"""Shrinkage factors of an estimator, direction by direction."""
