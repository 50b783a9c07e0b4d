"""Looking for a counterexample in batches, and descending toward one."""
