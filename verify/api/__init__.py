"""The public functions, and the printed forms of their results.

Below this layer a result is plain data. Each class here adds to one the ways to show it, and
imports the report only when it is shown.
"""
