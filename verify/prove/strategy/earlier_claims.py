"""Which of the claims above a claim its proof is offered, at a cost that the file's length does
not raise."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property

from verify.language import Entry
from verify.language.terms import subterms
from verify.prove.strategy.written_proofs import name_in

MOST_OFFERED = 40
_MOST_FOR_A_FEATURE = 8


class Earlier:
    def __init__(self, usable: Sequence[Entry], file: Sequence[Entry]) -> None:
        self._file = file
        self._place = {entry: at for at, entry in enumerate(file)}
        self._usable = [self._place[entry] for entry in usable]
        self._named = {entry.name: self._place[entry] for entry in usable}

    def worth_trying(self, entry: Entry) -> list[Entry]:
        """Those that it names, those that share its rarest parts, and the nearest; in order.

        A claim from outside the file stands below all of it.
        """
        place = self._place.get(entry, len(self._file))
        chosen = _last_before(self._usable, place, MOST_OFFERED + 1)
        if len(chosen) > MOST_OFFERED:
            sharing = sorted(
                (self._having.get(feature, []) for feature in _features(entry)),
                key=lambda places: bisect_left(places, place),
            )
            alike = (
                at for each in sharing for at in _last_before(each, place, _MOST_FOR_A_FEATURE)
            )
            ranked = [*chosen[:_MOST_FOR_A_FEATURE], *alike, *chosen]
            chosen = [*dict.fromkeys(ranked)][:MOST_OFFERED]
        uses = (text for part in (entry, *entry.steps) for text in part.use)
        named = (self._named.get(name_in(text), place) for text in uses)
        return [self._file[at] for at in sorted({*chosen, *named}) if at < place]

    @cached_property
    def _having(self) -> dict[Hashable, list[int]]:
        places = defaultdict(list)
        for at in self._usable:
            for feature in _features(self._file[at]):
                places[feature].append(at)
        return places


def _last_before(places: list[int], place: int, count: int) -> list[int]:
    """Nearest first."""
    end = bisect_left(places, place)
    return places[max(end - count, 0) : end][::-1]


def _features(entry: Entry) -> list[Hashable]:
    """Its terms, and their heads, which a lemma shares even if its variables have other names."""
    terms = list(subterms(*(part.claim.body for part in (entry, *entry.steps))))
    heads = (term.name if term.op == "named" else term.op for term in terms)
    return list(dict.fromkeys([*terms, *heads]))
