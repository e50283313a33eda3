"""Past catalogues. Each version of a response is kept once, and a catalogue lists those that it has."""

from collections.abc import Sequence

from saywell import NotFoundError
from saywell.records import CannedResponse, CatalogueArchive, RuleOutline
from saywell_plugins.stores.connection import Connection, slots
from saywell_plugins.stores.packing import pack, pack_plain, unpack, unpack_plain

RESPONSES_A_STEP = 500
"""A large catalogue is moved in steps, so that turns are served in between."""


def has(db: Connection, version: str) -> bool:
    return bool(db.run("SELECT 1 FROM saywell_catalogues WHERE version = ?", version))


def new_responses(db: Connection, responses: Sequence[CannedResponse]) -> list[tuple[str, bytes]]:
    """Rows for those that are not kept yet, in an order that is the same for every worker."""
    by_version = {response.version: response for response in responses}
    versions = list(by_version)
    rows = db.run(f"SELECT version FROM saywell_responses WHERE version IN ({slots(versions)})", *versions)
    missing = by_version.keys() - {version for (version,) in rows}
    return [(version, pack(by_version[version])) for version in sorted(missing)]


def add_responses(db: Connection, rows: Sequence[tuple[str, bytes]]) -> None:
    db.run_each("INSERT INTO saywell_responses VALUES (?, ?) ON CONFLICT DO NOTHING", rows)


def add(db: Connection, archive: CatalogueArchive) -> None:
    versions = [response.version for response in archive.responses]
    db.run(
        "INSERT INTO saywell_catalogues VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        *(archive.version, pack_plain(versions), pack(archive.rules)),
    )


def contents(db: Connection, version: str) -> tuple[list[str], tuple[RuleOutline, ...]]:
    """The versions of a catalogue's responses, and its rules."""
    row = db.first("SELECT responses, rules FROM saywell_catalogues WHERE version = ?", version)
    if row is None:
        raise NotFoundError(f"No catalogue with the version {version!r} is on record.")
    return unpack_plain(row[0]), unpack(row[1], tuple[RuleOutline, ...])


def responses(db: Connection, versions: Sequence[str]) -> list[CannedResponse]:
    rows = db.run(
        f"SELECT version, body FROM saywell_responses WHERE version IN ({slots(versions)})", *versions
    )
    found = {version: unpack(body, CannedResponse) for version, body in rows}
    return [found[version] for version in versions]
