"""Running one test of a suite on a deliberately broken plugin."""

from inspect import signature

import pytest
from hypothesis import Phase, settings

from saywell.testing.contract import opened


def assert_caught(suite_class, broken, test, tmp_path, error=AssertionError, **attributes):
    """The one test whose name holds `test` fails when `broken()` makes the subject."""
    unshrunk = settings(suite_class.settings, phases=[Phase.generate])
    members = {"make": lambda self, tmp_path: broken(), "settings": unshrunk, **attributes}
    suite = type("Broken", (suite_class,), members)()
    [run] = [getattr(suite, name) for name in dir(suite) if name.startswith("test_") and test in name]
    with opened(broken()) as subject, pytest.raises((error, pytest.fail.Exception)):
        fixtures = {"subject": subject, "tmp_path": tmp_path}
        run(*(fixtures[name] for name in signature(run).parameters))


def faulty(make, method, fault):
    """A factory of sound components but for one method: `fault` is given the sound method first."""

    class Faulty:
        def __init__(self):
            self.sound = make()

        def __getattr__(self, name):
            found = getattr(self.sound, name)
            return (lambda *args: fault(found, *args)) if name == method else found

    return Faulty
