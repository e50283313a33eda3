"""The three formats, each a catalogue reader."""

import asyncio
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from attrs import frozen

from saywell.records import Imported
from saywell_plugins.catalogue_files.entries import Entry, read_entries
from saywell_plugins.catalogue_files.options import read_options
from saywell_plugins.catalogue_files.tables import Findings


@frozen
class Format:
    name: str
    suffixes: tuple[str, ...]

    def recognises(self, path: Path) -> bool:
        return path.suffix.lower() in self.suffixes

    async def read(self, path: Path, options: Mapping[str, Any]) -> Imported:
        return await asyncio.to_thread(self._import, path, options)

    def entries(self, path: Path, options: Mapping[str, Any]) -> tuple[list[Entry], list[str]]:
        """Every row, approved or not, and the notices."""
        settings, findings = read_options(options, path.name), Findings()
        entries = read_entries(path.name, self._module().read(path, settings, findings), settings, findings)
        findings.raise_faults()
        return entries, findings.notices

    def write(self, entries: Sequence[Entry]) -> bytes:
        data: bytes = self._module().write(entries)
        return data

    def _import(self, path: Path, options: Mapping[str, Any]) -> Imported:
        entries, notices = self.entries(path, options)
        return Imported(responses=tuple(e.response() for e in entries if e.approved), notices=tuple(notices))

    def _module(self) -> ModuleType:
        """Imported on first use, so that a CSV file does not wait for the workbook library."""
        return import_module(f"{__package__}.{self.name}_files")


FORMATS = {
    "yaml": Format("yaml", (".yaml", ".yml")),
    "csv": Format("csv", (".csv", ".tsv")),
    "xlsx": Format("xlsx", (".xlsx", ".xlsm")),
}


def format_of(path: Path) -> Format | None:
    return next((format for format in FORMATS.values() if format.recognises(path)), None)
