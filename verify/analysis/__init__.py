"""Numbers with right digits: shrinkage factors, fits and simulation, on data and on models."""
