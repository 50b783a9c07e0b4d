"""`verify.simulate`."""

from verify.analysis.simulation import simulate as plain
from verify.api.printable import returning
from verify.api.tables import Plotted


class Simulation(Plotted, plain.Simulation):
    __doc__ = plain.Simulation.__doc__


simulate = returning(Simulation, plain.simulate)
