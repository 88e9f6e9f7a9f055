"""Loads a user's Python file, and the modules that it imports from beside it, from their text.

Python's own imports would keep an old helper in `sys.modules`, trust a stale `.pyc`, and mix up two files of one name.
Here each load runs the text afresh, in modules that nothing else shares. The text is kept, to be loaded elsewhere.
"""

import ast
import builtins
import contextlib
import hashlib
import importlib.machinery
import linecache
import sys
import traceback
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from montecard.sim.compiler.reach import is_installed, place_in
from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import msg
from montecard.sim.parsing.files import read_text

_KIND = "Python file"


class ModuleSource(NamedTuple):
    """The text of one module of a user's."""

    path: str
    text: str
    is_package: bool = False


@dataclass(frozen=True)
class Sources:
    """The text of each module, by the name under which it is imported."""

    main: str
    files: Mapping[str, ModuleSource]

    @property
    def digest(self) -> str:
        """A hash of the modules' text, which does not depend on the folder that they are in."""
        texts = sorted((name, file.text) for name, file in self.files.items() if name != self.main)
        return hashlib.sha256(repr((self.files[self.main].text, texts)).encode()).hexdigest()

    def load(self) -> ModuleType:
        """Runs the stored text of the main module and returns the module. No file is read."""
        return _Loader(dict(self.files), None).run(self.main)


def load_file(path: Path) -> tuple[ModuleType, Sources]:
    """Runs a file as it is now. Whatever goes wrong in it is an InputError that names the line."""
    source = ModuleSource(str(path), read_text(path, _KIND))
    # A file named like a library, such as random.py, must still be able to import that library.
    main = path.stem if path.stem.isidentifier() and not _is_library(path.stem, path.parent) else "__user__"
    loader = _Loader({main: source}, path.parent)
    module = loader.run(main)
    loader.keep_later_imports()
    loader.folder = None
    return module, Sources(main, dict(loader.files))


def import_hint(error: BaseException) -> str:
    """What to add to an error's message if a name of the kit was used and not imported. Otherwise it is empty."""
    from montecard.sim import kit

    is_of_kit = type(error) is NameError and error.name in kit.__all__
    return ". Import it from montecard.kit" if is_of_kit else ""


def _is_library(name: str, folder: Path) -> bool:
    if name == "montecard" or name in sys.stdlib_module_names:
        return True
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != folder.resolve()]
    found = importlib.machinery.PathFinder.find_spec(name, elsewhere)
    return bool(found and found.origin and is_installed(found.origin))


class _Loader:
    """Runs a user's modules with an import system of their own. With no `folder`, it has only the given files."""

    def __init__(self, files: dict[str, ModuleSource], folder: Path | None) -> None:
        self.files, self.folder = files, folder
        self.modules: dict[str, ModuleType] = {}
        self.prefix = f"user_{uuid.uuid4().hex}_"
        self.usual_path = list(sys.path)
        self.added_path: list[str] = []
        self.builtins = {**vars(builtins), "__import__": self._import}

    def run(self, name: str) -> ModuleType:
        try:
            return self._module(name)
        except (Exception, SystemExit) as error:
            raise InputError(self._explained(error, name), code="bad_game") from None
        finally:
            self.added_path = self._added_path()
            sys.path[:] = self.usual_path

    def _added_path(self) -> list[str]:
        """The folders that the user's code has put on `sys.path`, whose modules are the user's too."""
        return [*self.added_path, *(entry for entry in sys.path if entry not in self.usual_path)]

    def _explained(self, error: BaseException, name: str) -> str:
        paths = {file.path for file in self.files.values()}
        if isinstance(error, SyntaxError) and error.filename in paths:
            return f"{place_in(error.filename, error.lineno)}: {type(error).__name__}: {error.msg}"
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in paths]
        place = place_in(frames[-1].filename, frames[-1].lineno) if frames else self.files[name].path
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return f"{place}: {cause.replace(self.prefix, '')}{import_hint(error)}"

    def _has(self, name: str) -> bool:
        if name not in self.files and self.folder and (found := self._find(name, self.folder)):
            self.files[name] = found
        return name in self.files

    def _find(self, name: str, folder: Path) -> ModuleSource | None:
        parent, _, last = name.rpartition(".")
        if parent and not (self._has(parent) and self.files[parent].is_package):
            return None
        for home in [Path(self.files[parent].path).parent] if parent else [folder, *map(Path, self._added_path())]:
            file = next(filter(Path.is_file, [package := home / last / "__init__.py", home / f"{last}.py"]), None)
            if (file or any(package.parent.rglob("*.py"))) and (parent or not _is_library(name, home)):
                return ModuleSource(
                    str(file or package), read_text(file, _KIND) if file else "", file in (package, None)
                )
        return None

    def _module(self, name: str) -> ModuleType:
        if name in self.modules:
            return self.modules[name]
        parent, _, last = name.rpartition(".")
        if not self._has(name):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if parent and self._module(parent) and name in self.modules:
            return self.modules[name]
        file = self.files[name]
        module = self.modules[name] = ModuleType(self.prefix + name)
        vars(module).update(__file__=file.path, __builtins__=self.builtins, __home__=self._package_of(name))
        linecache.cache[file.path] = (len(file.text), None, file.text.splitlines(keepends=True), file.path)
        sys.modules[module.__name__] = module  # while it runs, for dataclasses and the like
        try:
            exec(compile(file.text, file.path, "exec", dont_inherit=True), vars(module))
        finally:
            del sys.modules[module.__name__]
        if parent:
            setattr(self.modules[parent], last, module)
        return module

    def _package_of(self, name: str) -> str:
        return name if self.files[name].is_package else name.rpartition(".")[0]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> Any:
        full = _absolute(name, level, (globals or {}).get("__home__", ""))
        if not full:  # from . import helper, beside the main file
            beside = ModuleType(self.prefix)
            vars(beside).update({member: self._module(member) for member in fromlist or ()})
            return beside
        if not level and not self._has(full.partition(".")[0]):
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        module = self._module(full)
        for member in vars(module).get("__all__", ()) if fromlist == ("*",) else fromlist or ():
            if not hasattr(module, member) and self._has(f"{full}.{member}"):
                self._module(f"{full}.{member}")
        return module if fromlist else self._module(full.partition(".")[0])

    def keep_later_imports(self) -> None:
        """Reads, without running them, the modules that are imported only inside functions."""
        scanned: set[str] = set()
        while waiting := self.files.keys() - scanned:
            for name in waiting:
                scanned.add(name)
                with contextlib.suppress(SyntaxError, ValueError):
                    for imported in _imports(self.files[name].text, self._package_of(name)):
                        self._has(imported)


def _absolute(name: str, level: int, package: str) -> str:
    parts = package.split(".") if package and level else []
    return ".".join([*parts[: max(len(parts) - level + 1, 0)], *filter(None, [name])])


def _imports(text: str, package: str) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = _absolute(node.module or "", node.level, package)
            names += [f"{home}.{alias.name}".lstrip(".") for alias in node.names]
    return names


def pickled_with(value: Any, homes: Iterable[str]) -> bytes:
    """Pickles a value along with the code of the named modules, which a worker may lack."""
    import cloudpickle

    modules = [
        sys.modules[home] for home in set(homes) - cloudpickle.list_registry_pickle_by_value() if home in sys.modules
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(value)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def untrusted(name: str) -> InputError:
    """The refusal to run a Python file that a study names."""
    message = msg("{file} is Python code, which can do anything on your computer. If you trust it, add --trust")
    return refusal("untrusted", message, file=quoted(name))
