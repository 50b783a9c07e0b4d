"""A claim at one dimension, as formulas about polynomials in the coordinates of a chart."""
