"""Users' text as LaTeX that prints it, in the fonts that every TeX installation has."""

import re
import unicodedata
from collections.abc import Callable

_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0331",
        "`'^~=u.\"rHvdcb",
        strict=True,
    )
)


def _table(pairs: str) -> dict[str, str]:
    cells = pairs.split()
    return dict(zip(cells[::2], cells[1::2], strict=True))


GREEK = _table(r"""
    α \alpha  β \beta  γ \gamma  δ \delta  ε \varepsilon  ζ \zeta  η \eta  θ \theta  ι \iota
    κ \kappa  λ \lambda  μ \mu  ν \nu  ξ \xi  ο o  π \pi  ρ \rho  ς \varsigma  σ \sigma  τ \tau
    υ \upsilon  φ \varphi  χ \chi  ψ \psi  ω \omega  Γ \Gamma  Δ \Delta  Θ \Theta  Λ \Lambda
    Ξ \Xi  Π \Pi  Σ \Sigma  Υ \Upsilon  Φ \Phi  Ψ \Psi  Ω \Omega
""") | {c: rf"\mathrm{{{t}}}" for c, t in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)}
ACCENTS_IN_FORMULAS = dict(
    zip(
        "\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030c",
        [r"\acute", r"\hat", r"\tilde", r"\bar", r"\breve", r"\dot", r"\ddot", r"\check"],
        strict=True,
    )
)
_SYMBOLS = _table(r"""
    < {<}  > {>}  | |  \ \backslash  { \{  } \}  ~ {\sim}  − {-}  ≤ {\le}  ≥ {\ge}  ≠ {\ne}
    ≈ {\approx}  × {\times}  · {\cdot}  ± {\pm}  ÷ {\div}  ∞ \infty  √ \surd  ∑ \Sigma  ∏ \Pi
    ∂ \partial  ∈ \in  ∉ \notin  ⊂ \subset  ⊆ \subseteq  ∩ \cap  ∪ \cup  → \to  ← \leftarrow
    ↔ \leftrightarrow  ⇒ \Rightarrow  ⇔ \Leftrightarrow  ∀ \forall  ∃ \exists  ∝ \propto  ⊥ \perp
    ‖ \|  ′ {}'  ″ {}''  ° {}^\circ  • \bullet  ℝ \mathbb{R}  ≻ \succ  ⪰ \succeq  ≡ \equiv
    ∎ \blacksquare  ⊤ \top  ⁄ /  § \mathsection  † \dagger  ⟨ \langle  ⟩ \rangle  « \ll  » \gg
    ∅ \emptyset  ∗ *
""")
_LETTERS = _table("ß ss  æ ae  Æ AE  œ oe  Œ OE  ø o  Ø O  ł l  Ł L  ı i  … dots")
_SPELLINGS = (
    {c: rf"\ensuremath{{{tex}}}" for c, tex in (_SYMBOLS | GREEK).items()}
    | {c: rf"\{name}{{}}" for c, name in _LETTERS.items()}
    | {c: f"\\{c}" for c in "#%&_"}
    # Brackets and stars are braced so that they are never read as part of a preceding command.
    | {c: f"{{{c}}}" for c in "[]*`"}
    | {"$": r"\textup{\char36}", "^": r"\^{}", '"': r"\texttt{\char34}", "£": r"\textit{\char36}"}
    | {"–": "--{}", "—": "---{}", "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}", "‐": "-"}
)
_GREEK_IN_TEXT = {_SPELLINGS[letter]: tex for letter, tex in GREEK.items()}
# The longest run of characters that is left with no place to break a line.
_LONGEST_WORD = 18
_BREAK = r"\allowbreak{}"


def escape(text: str) -> str:
    """One paragraph that prints `text`. A character with no glyph prints as its code, [U+9673]."""
    words = re.split(r"\s+", unicodedata.normalize("NFC", text))
    return " ".join(map(_word, words))


def code(text: str) -> str:
    """Text in the claim language, or a name, in typewriter type."""
    parts = (re.split(r"(?<=[-/])(?=\w)", word) for word in text.split())
    words = (_BREAK.join(_word(part, typewriter=True) for part in word) for word in parts)
    return rf"\texttt{{{' '.join(words)}}}"


def paragraphs(
    text: str, plain: Callable[[str], str] = escape, quoted: Callable[[str], str] = code
) -> str:
    """A note: blank lines part its paragraphs, and `this` is set by `quoted`."""
    found = []
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        parts = enumerate(re.split(r"`([^`]+)`", paragraph))
        found.append("".join(quoted(part) if at % 2 else plain(part) for at, part in parts))
    return "\n\n".join(found)


def _word(word: str, *, typewriter: bool = False) -> str:
    letters: list[str] = []
    for character, following in zip(word, word[1:] + " ", strict=False):
        if character in _ACCENTS and letters:
            letters[-1] = _accented(letters[-1], character)
        elif typewriter and character in '<>|\\{}~^_"$':
            letters.append(rf"{{\char{ord(character)}}}")
        else:
            # TeX would join -- and '' into one glyph.
            ligature = character == following and character in "-'"
            letters.append(_character(character) + "{}" * ligature)
    return (_BREAK if len(letters) > _LONGEST_WORD else "").join(letters)


def _character(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if " " <= character <= "~":
        return character
    parts = unicodedata.normalize("NFD", character)
    base, marks = parts[0], parts[1:]
    if marks and ((base.isalpha() and base.isascii()) or base in GREEK):
        tex = (
            r"\i{}" if base == "i" and unicodedata.combining(marks[0]) == 230 else _character(base)
        )
        for mark in marks:
            tex = _accented(tex, mark) if mark in _ACCENTS else tex + _character(mark)
        return tex
    plain = unicodedata.normalize("NFKC", character)
    if plain != character and plain.strip():
        tex = "".join(map(_character, plain))
        position = unicodedata.decomposition(character).partition(" ")[0]
        command = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(position)
        return f"{command}{{{tex}}}" if command else tex
    return rf"{{[}}U+{ord(character):04X}{{]}}{_BREAK}"


def _accented(letter: str, mark: str) -> str:
    if letter in _GREEK_IN_TEXT and mark in ACCENTS_IN_FORMULAS:
        return rf"\ensuremath{{{ACCENTS_IN_FORMULAS[mark]}{{{_GREEK_IN_TEXT[letter]}}}}}"
    return f"\\{_ACCENTS[mark]}{{{letter}}}"
