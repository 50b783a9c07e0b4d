"""Prove, refute and derive claims about biased regression."""
