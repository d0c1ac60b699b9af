"""A play does what each step of a lesson asks, and checks what the step then claims.

It is a function in one of these modules, named as the lesson's file is.
"""

from importlib import import_module
from pkgutil import iter_modules

import pytest

MODULES = [each.name for each in iter_modules(__path__, f"{__name__}.")]
pytest.register_assert_rewrite(*MODULES)


def play_of(lesson):
    name = lesson.replace("-", "_")
    (play,) = (vars(each)[name] for each in map(import_module, MODULES) if name in vars(each))
    return play
