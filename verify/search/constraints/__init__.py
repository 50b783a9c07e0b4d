"""Moving points so that they meet the conditions, and few are rejected."""
