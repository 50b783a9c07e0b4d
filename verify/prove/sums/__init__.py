"""Comparisons of sums over the eigenvectors or the SNR directions."""
