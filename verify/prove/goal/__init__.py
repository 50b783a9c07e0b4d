"""A goal as the finders see it: the lines known so far, and the atoms in them."""
