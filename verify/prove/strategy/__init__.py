"""Which finder is tried on a claim, with which lemmas, and in what order."""
