"""Data as users have them, in files, workbooks and memory, read into exact columns."""
