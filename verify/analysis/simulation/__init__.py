"""Monte Carlo risk on a fixed design."""
