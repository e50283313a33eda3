"""The Python files beside an agent.yaml, imported as a package of their own.

So two projects may each have a tools.py, and an edited one can be imported afresh while the old one serves.
"""

import builtins
import sys
import traceback
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from pkgutil import resolve_name
from secrets import token_hex
from types import CodeType, ModuleType
from typing import Any, Self

from saywell import ConfigurationError, SaywellError
from saywell.plugin import suggest
from saywell_plugins.projects.watching import Watchlist


class ProjectCode:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.sources = Watchlist()
        self._package = f"saywell_project_{token_hex(4)}"

    def __enter__(self) -> Self:
        PathFinder.invalidate_caches()
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        for name in [name for name in sys.modules if name.startswith(self._package)]:
            del sys.modules[name]

    def resolve(self, path: str) -> Any:
        """What `module:name` names. A module beside the file comes before an installed one."""
        module_name, _, name = path.partition(":")
        if not name or module_name.endswith(".py"):
            raise ConfigurationError(f"{path!r} is not an import path; write it like tools:find_parcel.")
        self.sources.note(self.folder / f"{module_name.replace('.', '/')}.py")
        try:
            module = resolve_name(f"{self._full_name(module_name)}:")
        except (Exception, SystemExit) as error:
            problem = describe(error, self.folder).replace(f"{self._package}.", "")
            raise ConfigurationError(f"{module_name} cannot be imported: {problem}") from error
        if not hasattr(module, name):
            public = (known for known in vars(module) if not known.startswith("_"))
            raise ConfigurationError(f"{module_name} has no {name!r}; {suggest(name, public)}")
        return getattr(module, name)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name == self._package:
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = [str(self.folder)]
            return package
        spec = PathFinder.find_spec(name, path) if name.startswith(self._package) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            self.sources.note(Path(spec.loader.path))
            spec.loader = _Loader(name, spec.loader.path, vars(builtins) | {"__import__": self._import})
        return spec

    def _full_name(self, name: str) -> str:
        top = self.folder / name.partition(".")[0]
        is_local = name and (top.with_suffix(".py").is_file() or any(top.glob("*.py")))
        return f"{self._package}.{name}" if is_local else name

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """The project's `import` statement: `import accounts` finds its own accounts.py, as in a script."""
        full_name = name if level else self._full_name(name)
        module = __import__(full_name, globals, locals, fromlist, level)
        return module if fromlist or full_name == name else getattr(module, name.partition(".")[0])


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def get_code(self, fullname: str) -> CodeType:
        # Cached bytecode is dated to the second, and would hide a quick edit.
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


def describe(error: BaseException, folder: Path) -> str:
    """An error from a project's code in one line, with the last place in that code that it passed."""
    problem = str(error) if isinstance(error, SaywellError) else f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
    own = [frame for frame in own if "site-packages" not in Path(frame.filename).relative_to(folder).parts]
    return f"{problem} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else problem
