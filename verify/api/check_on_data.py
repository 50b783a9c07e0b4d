"""`verify.check_on_data`."""

from verify.analysis.claims import check_on_data as plain
from verify.api.printable import returning
from verify.api.tables import Tabulated


class DataCheck(Tabulated, plain.DataCheck):
    __doc__ = plain.DataCheck.__doc__


check_on_data = returning(DataCheck, plain.check_on_data)
