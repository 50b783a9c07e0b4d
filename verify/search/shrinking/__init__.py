"""Making a counterexample small and plain enough to print."""
