"""Every result that the public functions give prints, however it is reached."""

import pickle

import pytest

import verify
from tests.checking.known import FALSE, TRUE
from tests.theory.examples import derived
from verify.checking import decide
from verify.checking.certificates import certificate_of
from verify.prove import Attempt
from verify.theory import checker


def test_a_result_within_another_is_public_too():
    replayed = verify.replay(certificate_of(verify.check(*TRUE)))
    derivation = derived("ridge")
    within = [replayed.certificates[0].result, derivation["bias2"], derivation.checked[0].result]
    for results in (replayed.results, derivation.results):
        assert isinstance(results, verify.Results) and "All as expected" in repr(results)
        within += [results[0], *results[:1]]
    assert all(isinstance(each, verify.Result) and "Proved" in repr(each) for each in within)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("check", FALSE),
        ("factors", ["cement"]),
        ("check_on_data", ["p == 4", "cement"]),
    ],
)
def test_functions_and_their_results_survive_pickling(name, arguments):
    result = pickle.loads(pickle.dumps(getattr(verify, name)))(*arguments)
    copy = pickle.loads(pickle.dumps(result))
    assert type(copy) is type(result) and repr(copy) == repr(result)
    assert "\n" in repr(copy) and copy._repr_markdown_()


def test_ctrl_c_in_a_derivation_gives_a_public_result(monkeypatch):
    def ctrl_c(inquiry):
        raise KeyboardInterrupt

    monkeypatch.setattr(checker, "prove_every_p", lambda *_, **__: Attempt(None))
    monkeypatch.setattr(decide.Inquiry, "_work", ctrl_c)
    with pytest.raises(verify.Interrupted) as stop:
        verify.derive("ridge(k)", "k > 0")
    assert isinstance(stop.value.known, verify.Result) and stop.value.known.interrupted
