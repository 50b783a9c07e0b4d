"""The steps of the sign rule, which ends every proof, at one p or at all."""
