"""Claim files, as people save them and as they get them wrong."""

import pytest

from verify.errors import InputError
from verify.language import limits, read_claim_file

CLEAN = """\
title = "Liu’s estimator"
cite = "Liu (1993)"
let = "mine(d) = liu(d)"

[[claim]]
name = "liu-is-biased"
claim = '''
norm2(bias(mine(d)))
  > 0'''
for = ["d < 1", "norm2(beta) > 0"]
expect = "proved"
note = "Free text."

[[claim.step]]
claim = "half < 1"
let = ["half = 1/2"]
by = "cases"
use = "spectral-theorem"

[[claim]]
claim = "pd(S)"
"""
ONE = '[[claim]]\nclaim = "pd(S)"\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "claims.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_claim_file(path)

    return read


def test_every_key_and_default(read):
    file = read(CLEAN)
    first, second = file.entries
    (step,) = first.steps
    assert file.title == "Liu’s estimator"
    assert (first.name, first.expect, first.note) == ("liu-is-biased", "proved", "Free text.")
    assert [str(condition) for condition in first.claim.conditions] == ["d < 1", "norm2(beta) > 0"]
    assert (step.name, step.by, step.use) == ("step-1", "cases", ("spectral-theorem",))
    assert step.let == ("mine(d) = liu(d)", "half = 1/2")
    assert (second.name, second.expect, second.cite) == ("claim-2", "unrefuted", "Liu (1993)")


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.rstrip(), "format = 1\n# Ours\n" + CLEAN],
    ids=["byte-order mark", "windows", "no last newline", "version"],
)
def test_other_ways_to_save_it_give_the_same_claims(read, saved):
    assert read(saved).entries == read(CLEAN).entries


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_notepad_changes_no_claim(read, encoding):
    text = '[[claim]]\nclaim = """k²\n>= 0"""\nfor = "k > 0"\nnote = "Müller’s ± ½"\n'
    (entry,) = read(text.replace("\n", "\r\n").encode(encoding)).entries
    assert (entry.text, entry.note) == ("k²\n>= 0", "Müller’s ± ½")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[[claim]]\nclaim = "pd(S)\n', r"broken TOML: .*line 2"),
        (bytes(range(256)), "save it as UTF-8"),
        ("", r"no \[\[claim\]\]"),
        ('[claim]\nclaim = "pd(S)"', r"start each claim with \[\[claim\]\]"),
        ('[[claims]]\nclaim = "pd(S)"', "did you mean `claim`"),
        (ONE + 'where = "k > 0"', "claim 1: unknown key 'where'; did you mean `for`"),
        (ONE + 'expect = "true"', "proved, refuted or unrefuted"),
        (ONE + "for = 1", "`for` must be text"),
        (ONE + "name = 1", "`name` must be text"),
        ('[[claim]]\nname = "a"', "claim 'a': the key `claim` is missing"),
        (2 * (ONE + 'name = "a"\n'), "another claim has this name"),
        (ONE + '[[claim.step]]\nclaim = "pd(Z)"', "claim 1: step 1: undeclared variable `Z`"),
        ("format = 2\n" + ONE, "format 2"),
        ("#" * (limits.MAX_FILE_BYTES + 1), "at most 2000000 bytes"),
        (ONE * (limits.MAX_CLAIMS_IN_FILE + 1), "the limit is 2000"),
        ("a = " + "[" * 100_000, "broken TOML"),
        ("a = " + "1" * 100_000, "broken TOML"),
        ("a." * 500_000 + "a = 1", "dotted parts"),
        ("['a'" + ' . "\\"."' * 100_000 + "]", "dotted parts"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_with_its_file(read, content, cause):
    with pytest.raises(InputError, match=rf"claims\.toml: .*{cause}"):
        read(content)


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "absent.toml", tmp_path):
        with pytest.raises(InputError, match="cannot be read"):
            read_claim_file(path)
