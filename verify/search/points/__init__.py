"""The points that the search tries, singly in rationals or in batches, and terms at them."""
