"""Drawing points, with the structure that counterexamples have."""
