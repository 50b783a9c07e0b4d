"""From a plain result to its subclass that prints."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Printable = TypeVar("_Printable")


def recast(plain: Any, subclass: type[_Printable], **changes: Any) -> _Printable:
    return subclass(**{each.name: getattr(plain, each.name) for each in fields(plain)} | changes)


def returning(
    subclass: type[_Printable], compute: Callable[_Arguments, object]
) -> Callable[_Arguments, _Printable]:
    """`compute`, with its result recast. Give it the same name, in the module of `subclass`."""

    @wraps(compute)
    def public(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Printable:
        return recast(compute(*arguments, **options), subclass)

    public.__module__ = subclass.__module__  # pickle finds a function by its module and name
    return public
