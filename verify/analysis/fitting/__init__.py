"""Coefficients, plug-in risk, cross-validation and the diagnostics of a design."""
