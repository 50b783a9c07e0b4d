"""An estimator's theory from its formula. SymPy derives each result and the kernel proves it."""
