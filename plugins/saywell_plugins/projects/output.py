"""Words and JSON on standard output."""

import json
from collections.abc import Collection, Iterable
from datetime import UTC, datetime

import click

from saywell.plugin import plain
from saywell_plugins.projects.terminal import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for a program to read.")


def say(*lines: str) -> None:
    click.echo(printable("\n".join(lines)))


def to_json(value: object) -> str:
    """In ASCII, so that any terminal or pipe takes any text."""
    return json.dumps(plain(value), indent=2)


def indented(text: str, width: int) -> str:
    """Later lines are indented, so that no stored text can pass for a line of the report."""
    return f"\n{' ' * width}".join(text.splitlines())


def labelled(label: str, lines: Iterable[str]) -> list[str]:
    return [f"{'' if n else label:<11} {indented(line, 14)}" for n, line in enumerate(lines)]


def excerpt(text: str, width: int = 70) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 3]}..."


def listed(names: Collection[str], most: int = 5) -> str:
    shown = ", ".join(excerpt(name, 60) for name in list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def moment(when: datetime) -> str:
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
