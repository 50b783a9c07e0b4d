"""Hypothesis strategies for regression models in exact rationals, for suites of your own."""

from verify.strategies.model import Model
from verify.strategies.numbers import matrices, positives, reals, vectors
from verify.strategies.regression import datasets, models, standardised_models

__all__ = [
    "Model",
    "datasets",
    "matrices",
    "models",
    "positives",
    "reals",
    "standardised_models",
    "vectors",
]
