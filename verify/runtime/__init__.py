"""What every part runs on: limits, workers, checkpoints, files and exit codes. No mathematics."""
