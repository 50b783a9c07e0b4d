"""Checked claims as theorems with their proofs, or as claims with their counterexamples."""

import re
import zlib
from collections.abc import Iterator, Sequence

from verify.checking.result import Result
from verify.derive.findings import Step
from verify.derive.statements import as_written, stated_conditions
from verify.kernel import Theorem
from verify.kernel.facts import FACTS
from verify.language import Claim, Entry, Term
from verify.language.moments import MOMENTS
from verify.report.latex.counterexample import counterexample
from verify.report.latex.document import document
from verify.report.latex.glossary import glossary
from verify.report.latex.markup import Latex, paragraphs
from verify.report.latex.notation import formula
from verify.report.latex.sentences import (
    chained,
    equations,
    hypotheses,
    note,
    own_definitions,
    prose,
    sentence,
)
from verify.report.prose import listed

# Every proof ends in the signs of polynomials, so that rule goes without saying.
_RULES = {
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


def what_is_known(result: Result, markup: Latex) -> str:
    """Of a statement that is no theorem."""
    if result.refuted:
        return counterexample(result.refuted, markup)
    known = [markup.text(f"This is open: {result.reason}." if result.reason else "This is open.")]
    if result.proved_up_to:
        known.append(rf"It is proved for all data with $p \le {result.proved_up_to}$.")
    if result.cases:
        known.append(f"It held in each of the {result.cases:,} cases tried.")
    return sentence(*known)


class Statements:
    """The results of one document, which cite each other by number."""

    def __init__(self, results: Sequence[Result], markup: Latex) -> None:
        self.results = results
        self.markup = markup
        self._labels = {r.name: self.label(r) for r in results if r.proved}
        self._defined: dict[str, str] = {}
        self._cited: set[tuple[str, str | None]] = set()
        self._outside: dict[str, Theorem] = {}
        self._facts: dict[str, int] = {}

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

    def definitions(self, claim: Claim) -> str:
        """Those that have not been given yet, or that have since changed their meaning."""
        new = []
        for left, right in own_definitions(claim, *claim.conditions, claim.body):
            if self._defined.get(left.name) != repr(right):
                self._defined[left.name] = repr(right)
                new.append((left, right))
        return sentence("Define", equations(new, self.markup, ".")) if new else ""

    def forget_definitions(self) -> None:
        """For a new section, which should not send its reader back to an earlier one."""
        self._defined = {}

    def statement(self, claim: Claim) -> str:
        given = hypotheses(claim.variables, stated_conditions(claim), self.markup, ",")
        opening = sentence("If", given, "then") if given else "For all data,"
        return sentence(opening, self.markup.display([formula(claim.body)], "."))

    def with_evidence(self, result: Result) -> str:
        markup, entry = self.markup, result.entry
        title = ", ".join(filter(None, [markup.code(entry.name), self._citation(entry.cite)]))
        defined, body = self.definitions(entry.claim), self.statement(entry.claim)
        if result.proved:
            kind, title = _kind(entry.name), title + markup.proved_mark
            evidence = markup.proof(paragraphs(*self._proof(result))) if markup.with_proofs else ""
        else:
            kind, title = "claim", f"{title}; {result.verdict}"
            evidence = paragraphs(what_is_known(result, markup), self._failed_step(result))
        stated = markup.statement(kind, title, body, self.label(result))
        return paragraphs(defined, stated, note(entry.note, entry.claim, markup), evidence)

    def _citation(self, cite: str) -> str:
        """`Authors, title, place` in full at first, and after that without the title."""
        authors, *middle = cite.split(", ")
        title = middle.pop(0) if len(middle) > 1 else None
        repeated = title is None or (authors, title) in self._cited
        self._cited.add((authors, title))
        return self.markup.text(", ".join([authors, *middle]) if repeated else cite)

    def _failed_step(self, result: Result) -> str:
        if result.failed_step is None:
            return ""
        markup = self.markup
        step = Result(result.failed_step.entry, refuted=result.failed_step.refuted)
        title = f"step {markup.code(step.name)} of the written proof; {step.verdict}"
        defined, body = self.definitions(step.claim), self.statement(step.claim)
        return paragraphs(
            defined, markup.statement("claim", title, body), what_is_known(step, markup)
        )

    def _proof(self, result: Result) -> Iterator[str]:
        assert result.proved is not None
        markup, entry = self.markup, result.entry
        *earlier, last = result.proved.theorems
        # The kernel may not have needed every written step, and has checked only those it did.
        checked = {theorem.name: theorem for theorem in earlier}
        steps = [(s, t) for s in entry.steps if (t := checked.get(f"{last.name}/{s.name}"))]
        numbers = {theorem.name: str(at) for at, (_, theorem) in enumerate(steps, start=1)}
        for step, theorem in steps:
            text = sentence(
                self.definitions(step.claim),
                self.statement(step.claim),
                note(step.note, step.claim, markup),
                self._grounds("This", step, theorem, numbers),
            )
            mark = rf"\emph{{Step {numbers[theorem.name]}.}}"
            yield sentence(mark, text) if step is steps[0][0] else markup.item(mark, text)
        worked = [] if steps else _working(result.claim)
        links = [(step.statement, prose(step.reason, markup)) for step in worked]
        if worked and result.claim.body.args == (
            worked[0].statement.args[0],
            worked[-1].statement.args[1],
        ):
            yield sentence("We have", chained(links, markup, ","), "as stated.")
        else:
            shown = sentence("We have", chained(links, markup, ".")) if worked else ""
            subject = "The result" if steps or worked else "This"
            yield sentence(shown, self._grounds(subject, entry, last, numbers))

    def _grounds(self, subject: str, entry: Entry, theorem: Theorem, steps: dict[str, str]) -> str:
        used = {lemma.name for lemma in theorem.lemmas}
        outside = [t for t in theorem.lemmas if t.name not in steps and t.name not in self._labels]
        self._outside |= {lemma.name: lemma for lemma in outside}
        inside = [(_kind(name), label) for name, label in self._labels.items() if name in used]
        inside += [("lemma", self._lemma_label(name)) for name in self._outside if name in used]
        cited = {"Step": [number for name, number in steps.items() if name in used]}
        for kind, label in inside:
            cited.setdefault(kind.title(), []).append(rf"\ref{{{label}}}")
        cited["Fact"] = [f"F{number}" for number in sorted(map(self._fact_number, theorem.facts))]
        sources = [f"{kind}{'s' * (len(n) > 1)}~{listed(n)}" for kind, n in cited.items() if n]
        rules = [words for rule, words in _RULES.items() if rule in theorem.rules]
        if entry.by and "induction" in theorem.rules:
            rules[-1] = note(
                re.sub(r"(?<=induction on )\w+", r"`\g<0>`", entry.by), theorem.claim, self.markup
            )
        if len(sources) > 1:
            comma = "," * any(" and " in source for source in sources)
            sources[-2:] = [f"{sources[-2]}{comma} and {sources[-1]}"]
        grounds = [f"from {', '.join(sources)}"] if sources else []
        grounds += [f"by {listed(rules)}"] if rules else []
        return f"{subject} follows {', '.join(grounds) or 'by direct calculation'}."

    def _fact_number(self, name: str) -> int:
        return self._facts.setdefault(name, len(self._facts) + 1)

    def _lemma_label(self, name: str) -> str:
        return f"{self.label(self.results[0])}:{list(self._outside).index(name)}"

    def appendix(self) -> str:
        """The theorems from elsewhere, and the facts, that the proofs written so far rest on."""
        markup, blocks = self.markup, []
        self.forget_definitions()
        for name, theorem in self._outside.items():
            blocks.append(self.definitions(theorem.claim))
            body, label = self.statement(theorem.claim), self._lemma_label(name)
            blocks.append(markup.statement("lemma", markup.code(name), body, label))
        for name in (name for result in self.results if result.proved for name in result.facts):
            self._fact_number(name)
        if self._facts:
            blocks.append("The proofs assume these definitions and textbook facts.")
        for name, number in self._facts.items():
            fact = FACTS[name]
            title = markup.text(fact.title[0].upper() + fact.title[1:])
            stated = self.statement(fact.claim) if fact.claim else ""
            blocks.append(markup.item(f"F{number}.", sentence(f"{title}.", stated)))
        return paragraphs(*blocks)


def _kind(name: str) -> str:
    return "lemma" if name.startswith("lemmas/") else "theorem"


def _working(claim: Claim) -> list[Step]:
    is_identity = claim.body.value == "==" and claim.body.args[0].type.sizes
    if not is_identity and not any(t.is_builtin(*MOMENTS) for t in as_written(claim.body)):
        return []
    from verify.derive.working import working  # only these need SymPy

    return [step for step, _ in working(claim)]
