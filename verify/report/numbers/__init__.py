"""Tables and plots of factors, fits, simulations and claims on data."""
