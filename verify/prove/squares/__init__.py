"""Proofs by squares: the Loewner order, quadratic forms and traces, with any matrices.

A counterexample would make some number g non-negative. A semidefinite programme looks for
squares v'Hv, or trace(V'HVK), with H and K semidefinite, that add up to −g. Then every one of
them is zero. That is a contradiction, or gives equations with which to try again.
"""
