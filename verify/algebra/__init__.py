"""Rational functions, words and functions of S, for the kernel, the finders and `derive`.

Trusted code: the kernel takes two terms to be equal where they have one normal form.
"""
