"""`verify.factors`."""

from verify.analysis.shrinkage import factors as plain
from verify.api.printable import returning
from verify.api.tables import Plotted


class Factors(Plotted, plain.Factors):
    __doc__ = plain.Factors.__doc__


factors = returning(Factors, plain.factors)
