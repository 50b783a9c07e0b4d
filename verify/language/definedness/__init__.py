"""Where a term is defined, and what a claim therefore assumes."""
