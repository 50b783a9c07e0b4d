"""Which lemma applies to which atoms of a goal."""
