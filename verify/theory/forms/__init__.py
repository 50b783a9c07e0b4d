"""Formulas in SymPy, and as a person would write them under the conditions of a derivation."""
