"""`verify.fit`."""

from verify.analysis.fitting import fit as plain
from verify.api.printable import returning
from verify.api.tables import Plotted


class Fits(Plotted, plain.Fits):
    __doc__ = plain.Fits.__doc__


fit = returning(Fits, plain.fit)
