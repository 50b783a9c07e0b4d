"""What terms are evaluated on: one data set in balls, or many simulated ones in floats."""
