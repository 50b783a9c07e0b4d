"""An estimator's theory from its formula. SymPy derives each result and the kernel proves it.

The package is also the function `verify.derive`; see `verify.api.derive`.
"""

import sys
from types import ModuleType
from typing import Any


class _Callable(ModuleType):
    # Importing any submodule binds the name `verify.derive` to this package.
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return sys.modules["verify"].__getattr__("derive")(*arguments, **options)


sys.modules[__name__].__class__ = _Callable
