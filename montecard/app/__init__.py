"""The local web app: forms that run montecard's commands, and pages that show their results."""

import sys
from types import ModuleType
from typing import Any


class _Command(ModuleType):
    """Makes this package callable, since importing it shadows the function `montecard.app`."""

    def __call__(self, *arguments: Any, **options: Any) -> None:
        sys.modules["montecard"].__getattr__("app")(*arguments, **options)


sys.modules[__name__].__class__ = _Command
