"""`saywell new`."""

import json
import re
import shlex
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from string import Template

import click

from saywell import InvalidInputError
from saywell.plugin import installed_plugins
from saywell_plugins.commands.kinds import KINDS

STARTERS = Path(__file__).with_name("starters")
MAX_NAME = 40
_LITTER = {"__pycache__", ".saywell"}
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group("new")
def command() -> None:
    """Start an agent or a plugin."""


@command.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
def agent(folder: Path) -> None:
    """Write a small working agent into DIR, as files to edit."""
    starter = STARTERS / "agent"
    paths = sorted(path.relative_to(starter) for path in starter.rglob("*") if path.is_file())
    _write(
        folder, {str(path): (starter / path).read_bytes() for path in paths if _LITTER.isdisjoint(path.parts)}
    )
    _say_next(folder, "saywell chat")


@command.command(epilog=f"KIND is one of: {', '.join(KINDS)}.")
@click.argument("kind", metavar="KIND", type=click.Choice(KINDS))
@click.argument("name")
@click.option("--dir", "folder", type=_FOLDER, help="Where to write it.  [default: saywell-NAME]")
def plugin(kind: str, name: str, folder: Path | None) -> None:
    """Write a plugin package that installs and passes its contract suite."""
    name = name.removeprefix("saywell-")
    module = f"saywell_{name.replace('-', '_')}"
    _check_name(name, module, KINDS[kind].hook)
    values = {
        "name": name,
        "module": module,
        "kind": kind.replace("-", " "),
        "usage": Template(KINDS[kind].usage).substitute(name=name),
        "dependencies": json.dumps([*KINDS[kind].dependencies, "saywell"]),
    }

    def filled(template: str) -> bytes:
        text = (STARTERS / "plugin" / f"{template}.in").read_text("utf-8")
        return Template(text).substitute(values).encode()

    folder = folder or Path(f"saywell-{name}")
    files = {
        "pyproject.toml": filled("pyproject.toml"),
        "README.md": filled("README.md"),
        f"src/{module}/__init__.py": filled(f"{kind}/plugin.py"),
        f"src/{module}/py.typed": b"",
        "tests/test_contract.py": filled(f"{kind}/test.py"),
    }
    _write(folder, files)
    _say_next(folder, 'pip install -e ".[test]"', "pytest")


def _check_name(name: str, module: str, hook: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name) or len(name) > MAX_NAME:
        raise InvalidInputError(
            f"A plugin's name is up to {MAX_NAME} lower-case letters, digits and hyphens, such as 'my-crm'."
        )
    for other in installed_plugins():
        if name == other.name or (hook, name) in other.provides:
            raise InvalidInputError(f"The {other} already uses the name {name!r}; choose another.")
    if find_spec(module):
        raise InvalidInputError(f"There is already a module called {module}; choose another name.")


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Nothing is written if any of the files is there."""
    try:
        if taken := [name for name in files if (folder / name).exists() or (folder / name).is_symlink()]:
            raise InvalidInputError(
                f"{folder} already has {', '.join(taken)}, so nothing was written; choose another folder."
            )
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with (folder / name).open("xb") as file:
                file.write(content)
            click.echo(f"Wrote {folder / name}")
    except OSError as error:
        raise InvalidInputError(
            f"Cannot write to {folder} ({error.strerror}); choose another folder."
        ) from None


def _say_next(folder: Path, *commands: str) -> None:
    click.echo("\nNext:")
    for line in [f"cd {shlex.quote(str(folder))}"] * (folder != Path()) + list(commands):
        click.echo(f"    {line}")
