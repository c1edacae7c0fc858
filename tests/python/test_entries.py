"""The functions that are written in C take their arguments as Python's own would."""

import inspect
import pickle

import anyn
import numpy as np
import pytest

ENTRIES = [each for each in map(vars(anyn).get, anyn.__all__) if inspect.isbuiltin(each)]


def required(function):
    x = np.array([[1.0, 5], [2, 7]])
    values = {"x": x, "y": x + 1, "a": x, "b": x.T, "out": x, "value": 3}
    values |= {"a": 2} if function is anyn.axpy else {}
    parameters = inspect.signature(function).parameters.values()
    return {each.name: values[each.name] for each in parameters if each.default is each.empty}


@pytest.mark.parametrize("function", ENTRIES)
def test_the_signature_is_the_one_that_is_shown(function):
    expected = repr(function(*required(function).values()))
    bound = inspect.signature(function).bind(**required(function))
    bound.apply_defaults()
    assert repr(function(*bound.args, **bound.kwargs)) == expected
    not_interned = {"".join(name): value for name, value in bound.arguments.items()}
    assert repr(function(**not_interned | required(function))) == expected


@pytest.mark.parametrize("function", ENTRIES)
def test_bad_calls(function):
    given = required(function)
    first, *_, last = *given, *given
    for words, arguments, keywords in [
        (f"missing the argument '{last}'", [*given.values()][:-1], {}),
        (f"multiple values for argument '{first}'", given.values(), {first: 1}),
        ("unexpected keyword argument 'thread'", given.values(), {"thread": 1}),
        ("at most . positional", [*given.values(), 0, 0], {}),
        ("integer", given.values(), {"threads": None}),
    ]:
        with pytest.raises(TypeError, match=words):
            function(*arguments, **keywords)


def test_they_have_manuals_and_pickle():
    assert anyn.var.__doc__.startswith("The variance")
    assert pickle.loads(pickle.dumps(ENTRIES)) == ENTRIES


def test_reports_have_the_fields_that_their_classes_declare():
    report = anyn.compare(np.ones(2), np.arange(2.0))
    for record in anyn.stats(np.ones(2)), report, report.first, report.max_abs:
        declared = {name for kind in type(record).__mro__ for name in inspect.get_annotations(kind)}
        assert set(vars(record)) == declared
