"""Claims evaluated on one data set."""
