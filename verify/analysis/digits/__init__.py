"""Right digits: raising the precision until they are sure, and rounding them once."""
