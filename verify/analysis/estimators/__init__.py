"""Estimators as users write them, and the rules and criteria that choose their parameters."""
