"""Finding the table in a grid of cells, among titles, gaps and repeated headers."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from saywell import InvalidInputError
from saywell_plugins.catalogue_files.columns import Headings
from saywell_plugins.catalogue_files.files import MAX_COLUMNS, MAX_ROWS, too_big
from saywell_plugins.catalogue_files.tables import Findings, Row, Table

HEADER_WITHIN = 30


def header_rank(row: Row, headings: Headings) -> tuple[int, int, int]:
    """How well a row would do as the header. One that names no template would not."""
    texts = [cell for cell in islice(row.cells.values(), MAX_COLUMNS) if isinstance(cell, str)]
    columns = {text: column for text in texts if len(text) < 200 and (column := headings.column(text))}
    sureness = [headings.sureness(text) for text, column in columns.items() if column == "template"]
    return (len(set(columns.values())), max(sureness), len(texts) > 1) if sureness else (0, 0, 0)


def find_table(source: str, grid: Iterable[Row], headings: Headings, findings: Findings) -> Table | None:
    rows = (row for row in grid if row.cells)
    top = list(islice(rows, HEADER_WITHIN))
    header = max(top, key=lambda row: header_rank(row, headings), default=None)
    if header is None or not any(header_rank(header, headings)):
        return None
    above = top[: top.index(header)]
    below = list(islice(chain(top[len(above) + 1 :], rows), MAX_ROWS + 1))
    if len(below) > MAX_ROWS:
        raise too_big(source, f"{MAX_ROWS:,} rows")
    width = 1 + max(max(row.cells) for row in (header, *below))
    if width > MAX_COLUMNS:
        raise too_big(source, f"{MAX_COLUMNS} columns")
    names = [str(header.cells.get(at, f"(no heading {at + 1})")) for at in range(width)]
    table = Table(source, names, [row for row in below if row.cells != header.cells])
    if above:
        findings.notices.append(f"{table.places(above)}: skipped, as the header is row {header.number}.")
    return table


def no_header(file: str, top: Sequence[Row]) -> InvalidInputError:
    widest = max(top, key=lambda row: len(row.cells), default=None)
    if widest is None or not widest.cells:
        return InvalidInputError(f"{file} is empty; give it a header row with a `template` column.")
    seen = ", ".join(repr(str(cell)[:40]) for cell in islice(widest.cells.values(), 12))
    return InvalidInputError(
        f"{file} has no `template` column (row {widest.number} holds {seen}); give the wording that "
        "heading, or map yours with columns={'Your heading': 'template'}."
    )
