"""LaTeX for claims, derivations and the report on the papers. Writing it needs no TeX."""
