"""What a derivation says of an estimator, a topic a file."""
