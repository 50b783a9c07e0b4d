"""Derivatives and moments, written out when a claim is read, so that no engine need know them."""
