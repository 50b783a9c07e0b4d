"""Results and derivations as plain text."""
