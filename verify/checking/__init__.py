"""Deciding claims: search and proof in turn, for one claim or for files of them."""
