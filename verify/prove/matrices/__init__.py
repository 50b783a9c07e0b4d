"""What definiteness, determinants, subspaces and squared lengths say of numbers."""
