"""The file of suggestions: a catalogue whose rows are all drafts, so that loading it puts nothing in use."""

import csv
from collections.abc import Sequence
from pathlib import Path

from saywell import ConfigurationError
from saywell.plugin import dump_yaml
from saywell.records import CannedResponse

_YAML = (".yaml", ".yml")


class ReviewFile:
    """Each suggestion is written as it comes, so a run that is cut short loses none."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".csv", *_YAML):
            raise ConfigurationError(f"{path} must end in .csv or .yaml.")
        if path.exists():
            raise ConfigurationError(
                f"{path} is already there; review and delete it, or name another --output."
            )
        if not path.parent.is_dir():
            raise ConfigurationError(f"There is no folder {path.parent}; make it, or name another --output.")
        self.path = path
        self.rows = 0

    @staticmethod
    def name_for(catalogues: Sequence[Path]) -> str:
        """In the format that the author already works in."""
        is_yaml = all(path.suffix.lower() in _YAML for path in catalogues)
        return f"suggested-signals.{'yaml' if is_yaml else 'csv'}"

    def add(self, response: CannedResponse, signals: Sequence[str]) -> None:
        row = {
            "id": response.id,
            "source": response.origin or "",
            "template": response.template,
            "status": "draft",
        }
        is_yaml = self.path.suffix.lower() in _YAML
        # Excel needs the byte order mark, which Python writes only at the start of a file.
        encoding = "utf-8" if is_yaml else "utf-8-sig"
        try:
            with self.path.open("a" if self.rows else "x", encoding=encoding, newline="") as file:
                if is_yaml:
                    file.write(dump_yaml([{**row, "signals": signals}]))
                else:
                    cells = [_inert(cell) for cell in (*row.values(), "\n".join(signals))]
                    csv.writer(file).writerows([cells] if self.rows else [[*row, "signals"], cells])
        except OSError as error:
            raise ConfigurationError(f"{self.path} cannot be written: {error.strerror}.") from None
        self.rows += 1


def _inert(cell: str) -> str:
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
