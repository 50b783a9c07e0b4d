"""No import cycle, between modules or between packages, wherever an import is written."""

from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def cycle_among(imports):
    """Each import counts between the two parts of the smallest package that holds both its ends.

    A package's `__init__.py` is one of its parts. So a cycle of modules is a cycle here too.
    """
    needs = defaultdict(set)
    for ends in imports:
        importer, imported = ([*name.split("."), "__init__"] for name in ends)
        depth = next(at for at, name in enumerate(importer, 1) if name != imported[at - 1])
        needs[".".join(importer[:depth])].add(".".join(imported[:depth]))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as failure:
        return failure.args[1][::-1]
    return None


def test_verify_has_no_cycle():
    graph = grimp.build_graph("verify", cache_dir=None)
    imports = [
        (module, imported)
        for module in sorted(graph.modules)
        for imported in graph.find_modules_directly_imported_by(module) - {module}
    ]
    assert ("verify.__main__", "verify.cli") in imports  # written inside a function
    assert cycle_among(imports) is None


@pytest.mark.parametrize(
    "imports",
    [
        [("v.a.b.x", "v.a.b.y"), ("v.a.b.y", "v.a.b.x")],
        [("v.a.x", "v.b.x"), ("v.b.y", "v.a.y")],
        [("v.a", "v.a.x"), ("v.a.x", "v.a")],
    ],
)
def test_each_kind_of_cycle_is_seen(imports):
    assert cycle_among(imports) and not cycle_among(imports[:1])
