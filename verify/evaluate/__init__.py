"""Terms in floats and in balls, for the search, simulation and data. `exact` is their oracle."""
