"""`saywell export`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from saywell import InvalidInputError
from saywell_plugins.catalogue_files.entries import Entry, clashes
from saywell_plugins.catalogue_files.formats import format_of
from saywell_plugins.catalogue_files.tables import Findings


@click.command("export", short_help="Write responses to a CSV, XLSX or YAML file.")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("destination", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--reader", metavar="NAME", help="The reader for SOURCE, such as rasa or zendesk.")
@click.option("--column", "columns", metavar="HEADING=NAME", multiple=True, help="Map one of its headings.")
@click.option("--option", "options", metavar="NAME=VALUE", multiple=True, help="Give the reader an option.")
@click.option("--force", is_flag=True, help="Replace DESTINATION if it exists.")
def command(
    source: Path,
    destination: Path,
    reader: str | None,
    columns: Sequence[str],
    options: Sequence[str],
    force: bool,
) -> None:
    """Write the responses in SOURCE to DESTINATION, a .csv, .xlsx or .yaml file.

    SOURCE is a file of responses, or a project's agent.yaml or folder. Rows that are not approved keep
    their status.
    """
    target = format_of(destination)
    if target is None or destination.suffix.lower() in (".tsv", ".xlsm"):
        raise InvalidInputError(f"End the name {destination.name} in .csv, .xlsx or .yaml.")
    if destination.exists() and not force:
        raise InvalidInputError(f"{destination} exists; choose another name, or replace it with --force.")
    entries = asyncio.run(_gather(source, reader, _reader_options(columns, options)))
    _save(destination, target.write(entries))
    withheld = sum(not entry.approved for entry in entries)
    click.echo(f"Wrote {destination}: {len(entries) - withheld:,} approved, {withheld:,} not approved.")


async def _gather(path: Path, reader: str | None, options: dict[str, Any]) -> list[Entry]:
    from saywell_plugins.catalogue_files.sources import Source, project_sources

    sources = None if reader else project_sources(path)
    if sources is not None and options:
        raise InvalidInputError("A project's files are read as its agent.yaml says; put the options there.")
    entries: list[Entry] = []
    for source in [Source(path, reader, options)] if sources is None else sources:
        found, notices = await source.entries()
        entries += found
        for notice in (*notices, *(fault for entry in found for fault in entry.faults)):
            click.echo(notice, err=True)
    Findings(faults=list(clashes(entries))).raise_faults()
    return entries


def _reader_options(columns: Sequence[str], options: Sequence[str]) -> dict[str, Any]:
    from saywell.plugin import parse_yaml

    for pair in (pair for pair in (*columns, *options) if "=" not in pair):
        raise InvalidInputError(
            f"{pair!r} lacks an =; write --column 'Reply=template' or --option exact=true."
        )
    given = {
        name: next((root.data() for root in parse_yaml(value, f"--option {name}")), None)
        for name, _, value in (pair.partition("=") for pair in options)
    }
    if given.keys() & {"path", "reader"}:
        raise InvalidInputError("Give the file as SOURCE and its reader with --reader, not with --option.")
    mapped = {heading: name or None for heading, _, name in (pair.rpartition("=") for pair in columns)}
    return given | ({"columns": mapped} if mapped else {})


def _save(path: Path, data: bytes) -> None:
    """Whole or not at all, since a running agent may be watching the file."""
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(data)
            draft.replace(path.resolve())
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be written: {error.strerror}.") from None
