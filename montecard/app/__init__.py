"""The workbench in the browser: forms that ask the public commands' questions, and pages that show their answers."""

import sys
from types import ModuleType
from typing import Any


class _Command(ModuleType):
    """Once it is imported, this package stands where the function `montecard.app` stood, so it can be called too."""

    def __call__(self, *arguments: Any, **options: Any) -> None:
        sys.modules["montecard"].__getattr__("app")(*arguments, **options)


sys.modules[__name__].__class__ = _Command
