"""Checked claims as theorems with their proofs, or as claims with their counterexamples."""

import zlib
from collections.abc import Iterator, Sequence

from verify.checking.result import Result
from verify.derive.findings import Step
from verify.derive.statements import stated_conditions
from verify.kernel import Theorem
from verify.kernel.facts import FACTS
from verify.language import Claim, Entry, Term
from verify.report.latex.counterexample import counterexample
from verify.report.latex.document import document
from verify.report.latex.glossary import glossary
from verify.report.latex.markup import Latex, paragraphs
from verify.report.latex.notation import formula
from verify.report.latex.sentences import (
    chained,
    equations,
    hypotheses,
    own_definitions,
    prose,
    sentence,
)
from verify.report.prose import listed

_RULES = {
    "sign": "the signs of polynomials",
    "matrix identity": "matrix algebra",
    "sums": "the rules for sums",
    "spectrum": "the eigenbasis of $S$",
    "induction": "induction",
}
_MEANING = """A theorem holds for every $p$, all data, and all values of its variables that meet its
hypotheses and leave its terms defined. Each was proved by the kernel of \\textsf{verify}, and each
counterexample was confirmed in exact arithmetic."""


def claims_document(results: Sequence[Result], *, title: str = "", fragment: bool = False) -> str:
    statements = Statements(results, Latex(fragment=fragment))
    body = paragraphs(statements.notation(), *map(statements.with_evidence, results))
    if appendix := statements.appendix():
        body = paragraphs(body, statements.markup.heading("What the proofs use"), appendix)
    return document(body, statements.markup.text(title), fragment=fragment)


def unproved(result: Result, title: str, body: str, markup: Latex, label: str = "") -> str:
    """A statement that is no theorem, with its verdict and what is known of it."""
    stated = markup.statement("claim", f"{title}; {result.verdict}", body, label)
    if result.refuted:
        return paragraphs(stated, counterexample(result.refuted, markup))
    known = ["This is neither proved nor refuted"]
    known[0] += f": {markup.text(result.reason.rstrip('.'))}." if result.reason else "."
    if result.proved_up_to:
        known.append(rf"It is proved for all data with $p \le {result.proved_up_to}$.")
    if result.cases:
        known.append(f"It held in each of the {result.cases:,} cases tried.")
    return paragraphs(stated, sentence(*known))


class Statements:
    """The results of one document, which cite each other by number."""

    def __init__(self, results: Sequence[Result], markup: Latex) -> None:
        self.results = results
        self.markup = markup
        self._labels = {r.name: self.label(r) for r in results if r.proved}
        self._defined: dict[str, str] = {}
        self._outside: dict[str, Theorem] = {}
        self._facts: set[str] = set()

    def label(self, result: Result) -> str:
        """Made from the claim, so that two fragments can go into one paper."""
        content = repr((result.name, result.entry.text, result.entry.where))
        return f"verify:{zlib.crc32(content.encode()):08x}"

    def notation(self, *more: Term) -> str:
        claims = [e.claim for r in self.results for e in (r.entry, *r.entry.steps)]
        claims += [t.claim for r in self.results if r.proved for t in r.proved.theorems]
        terms = [t for c in claims for t in (c.body, *c.conditions)]
        terms += [body for c in claims for _, body in own_definitions(c, c.body, *c.conditions)]
        return (
            paragraphs(glossary([*terms, *more], claims[0], self.markup), _MEANING)
            if claims
            else ""
        )

    def statement(self, claim: Claim) -> str:
        """With the definitions that have not been given already."""
        markup, conditions = self.markup, stated_conditions(claim)
        new = []
        for left, right in own_definitions(claim, *conditions, claim.body):
            if self._defined.get(left.name) != repr(right):
                self._defined[left.name] = repr(right)
                new.append((left, right))
        given = hypotheses(claim.variables, conditions, markup, ",")
        return sentence(
            sentence("Define", equations(new, markup, ".")) if new else "",
            sentence("If", given, "then") if given else "For all data,",
            markup.display([formula(claim.body)], "."),
        )

    def with_evidence(self, result: Result) -> str:
        markup, entry = self.markup, result.entry
        title = markup.code(entry.name) + (f", {markup.text(entry.cite)}" if entry.cite else "")
        self._defined = {}
        body = self.statement(entry.claim)
        if not result.proved:
            return paragraphs(
                unproved(result, title, body, markup, self.label(result)),
                self._failed_step(result),
                markup.note(entry.note),
            )
        stated = markup.statement("theorem", title + markup.proved_mark, body, self.label(result))
        proof = markup.proof(paragraphs(*self._proof(result))) if markup.with_proofs else ""
        return paragraphs(stated, markup.note(entry.note), proof)

    def _failed_step(self, result: Result) -> str:
        step = result.failed_step
        if step is None:
            return ""
        title = f"step {self.markup.code(step.entry.name)} of the written proof"
        known = Result(step.entry, refuted=step.refuted)
        return unproved(known, title, self.statement(step.entry.claim), self.markup)

    def _proof(self, result: Result) -> Iterator[str]:
        assert result.proved is not None
        *earlier, last = result.proved.theorems
        by_claim = {(t.claim.text, t.claim.where): t for t in earlier}
        # The kernel may not have needed every written step, and has checked only those it did.
        steps = [(s, t) for s in result.entry.steps if (t := by_claim.get((s.text, s.where)))]
        numbers = {theorem.name: f"Step~{at}" for at, (_, theorem) in enumerate(steps, start=1)}
        for step, theorem in steps:
            opening = rf"\emph{{{numbers[theorem.name]}.}}"
            yield sentence(
                opening,
                self.statement(step.claim),
                self.markup.note(step.note),
                self._grounds(step, theorem, numbers),
            )
        worked = () if steps else _worked(result.claim)
        if worked:
            links = [(step.statement, prose(step.reason, self.markup)) for step, _ in worked]
            yield sentence("We have", chained(links, self.markup, ","), "as stated.")
        else:
            yield self._grounds(result.entry, last, numbers, "The theorem" if steps else "This")

    def _grounds(
        self, entry: Entry, theorem: Theorem, steps: dict[str, str], subject: str = "This"
    ) -> str:
        sources = [steps.get(t.name) or self._citation(t) for t in theorem.lemmas]
        self._facts.update(theorem.facts)
        facts = [self._fact(name) for name in FACTS if name in theorem.facts]
        if facts:
            sources.append(f"fact{'s' * (len(facts) > 1)} {', '.join(facts)}")
        rules = [words for rule, words in _RULES.items() if rule in theorem.rules]
        if entry.by and "induction" in theorem.rules:
            rules[-1] = self.markup.text(entry.by)
        grounds = [f"from {listed(sources)}"] * bool(sources) + [f"by {listed(rules)}"] * bool(
            rules
        )
        return f"{subject} follows {', '.join(grounds) or 'from the definitions'}."

    def _fact(self, name: str) -> str:
        return f"F{list(FACTS).index(name) + 1}"

    def _citation(self, theorem: Theorem) -> str:
        if theorem.name in self._labels:
            return rf"Theorem~\ref{{{self._labels[theorem.name]}}}"
        self._outside[theorem.name] = theorem
        return self.markup.code(theorem.name)

    def appendix(self) -> str:
        """The theorems from elsewhere, and the facts, that the proofs written so far rest on."""
        markup, blocks = self.markup, []
        for name, theorem in self._outside.items():
            self._defined = {}
            blocks.append(
                markup.statement("lemma", markup.code(name), self.statement(theorem.claim))
            )
        self._facts.update(name for r in self.results if r.proved for name in r.facts)
        if self._facts:
            blocks.append("These definitions and textbook facts are assumed, and nothing else is.")
        for name, fact in FACTS.items():
            if name in self._facts:
                title = markup.text(fact.title[0].upper() + fact.title[1:])
                stated = self.statement(fact.claim) if fact.claim else ""
                blocks.append(markup.item(self._fact(name), sentence(f"{title}.", stated)))
        return paragraphs(*blocks)


def _worked(claim: Claim) -> tuple[tuple[Step, Result], ...]:
    body = claim.body
    if body.op != "compare" or body.value != "==" or not body.args[0].type.sizes:
        return ()
    from verify.derive.identities import worked_identity  # SymPy is needed for these alone

    return worked_identity(claim)
