"""Which column each heading stands for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from saywell import InvalidInputError
from saywell.plugin import suggest
from saywell_plugins.catalogue_files.options import Options
from saywell_plugins.catalogue_files.tables import Findings, Table
from saywell_plugins.catalogue_files.values import NO, WITHHELD, YES

_SPELLINGS = {
    "id": "key, identifier, ref, reference, response id, template id, macro id",
    "template": "text, response, reply, answer, wording, message, body, content, canned response, "
    "response text, reply text, message text, template text, response template, "
    "approved wording, approved text, approved response, approved answer",
    "note": "guidance, usage note, instruction",
    "signals": "example, question, utterance, trigger, trigger phrase, training phrase, customer says, "
    "customer question, example question, sample question",
    "field_dependencies": "field dependency, dependencies, required field, requires, depends on",
    "exact": "verbatim, word for word, exact wording",
    "once_per_session": "once, once per conversation",
    "only_with_policy": "policy only",
    "locale": "language, lang, language code",
    "variant_of": "translation of",
    "valid_from": "from, start, start date, effective, effective from, effective date",
    "valid_until": "until, valid to, valid till, valid through, end, end date, expires, expiry, expiry date, "
    "expires on, expiration, expiration date, use until, do not use after",
    "status": "approval, approval status, review status, approved, is approved, signed off, active, enabled",
    "approved_by": "approver, signed off by",
}
COLUMNS = tuple(_SPELLINGS)
REPEATABLE = ("signals", "field_dependencies", "status")
_STATUS_WORD = re.compile(r"status|\bstate\b|\bdraft\b", re.IGNORECASE)
_APPROVAL_WORD = re.compile(r"status|approv|sign(ed)?off|reviewed|cleared|published|^live$|inuse")
_END_WORD = re.compile(r"expir|\buntil\b", re.IGNORECASE)


def plain(text: str) -> str:
    """Text without the case, spaces and punctuation in which people differ."""
    return re.sub(r"[\W_]+", "", text).casefold()


def _key(heading: str) -> str:
    """Also without a hint in brackets, a number or a plural: 'Signals 2 (optional)' is 'signal'."""
    return plain(re.sub(r"\(.*\)", "", heading)).rstrip("0123456789").removesuffix("s")


_KNOWN = {
    _key(name): column for column, others in _SPELLINGS.items() for name in (column, *others.split(","))
}


class Headings:
    def __init__(self, options: Options) -> None:
        self._given = options.columns
        self._mapped = {plain(heading): column for heading, column in options.columns.items()}
        for heading, column in options.columns.items():
            if column is not None and column not in COLUMNS:
                raise InvalidInputError(
                    f"`columns` maps the file's headings to Saywell's names, and {heading!r} is mapped to "
                    f"{column!r}, which is not one; {suggest(column, COLUMNS)}"
                )

    def column(self, heading: str) -> str | None:
        return self._mapped.get(plain(heading), _KNOWN.get(_key(heading)))

    def sureness(self, heading: str) -> int:
        """A mapped heading beats a column's own name, which beats another spelling."""
        return (
            2 if plain(heading) in self._mapped else int(plain(heading) == plain(self.column(heading) or ""))
        )

    def is_foreign(self, heading: str) -> bool:
        """Whether it is the team's own column, which nobody could take for one of ours."""
        return not (_key(heading) in _KNOWN or plain(heading) in self._mapped or _resembled(heading))

    def assign(self, table: Table, findings: Findings) -> dict[int, str]:
        """The column at each position that is read."""
        named = {at: column for at, heading in enumerate(table.headings) if (column := self.column(heading))}
        assigned = {at: column for at, column in named.items() if column in REPEATABLE}
        for column in dict.fromkeys(column for column in named.values() if column not in REPEATABLE):
            rivals = {at: self.sureness(table.headings[at]) for at in named if named[at] == column}
            best = [at for at in rivals if rivals[at] == max(rivals.values())]
            # Rivals that never share a row are one column, spelled differently from entry to entry.
            shared = len(rivals) > 1 and any(len(rivals.keys() & row.cells) > 1 for row in table.rows)
            apart = table.keyed and not shared
            assigned.update(dict.fromkeys(rivals if apart else best[:1], column))
            if len(best) > 1 and not apart:
                findings.faults.append(
                    f"{table.source}: {_listed(table.headings[at] for at in best)} could each be `{column}`; "
                    f"rename one, or choose with columns={{{table.headings[best[0]]!r}: {column!r}}}."
                )
        self._report_unread(table, assigned, findings)
        return assigned

    def check_all_found(self, tables: Iterable[Table], file: str, findings: Findings) -> None:
        found = {plain(heading): heading for table in tables for heading in table.headings}
        for heading, column in self._given.items():
            if column and plain(heading) not in found:
                findings.faults.append(
                    f"{file}: `columns` names {heading!r}, which is not there; "
                    f"{suggest(heading, found.values())}"
                )

    def _report_unread(self, table: Table, assigned: dict[int, str], findings: Findings) -> None:
        filled = {at for row in table.rows for at in row.cells}
        unread = {at: table.headings[at] for at in sorted(filled - assigned.keys())}
        ignored = []
        for at, heading in unread.items():
            if not self._mapped.get(plain(heading), True):
                continue
            # To ignore a status or an end date would put wording in use that should not be.
            meant = _resembled(heading)
            if meant in assigned.values() and not table.keyed:
                meant = None
            if _records_approval(table, at, has_status="status" in assigned.values()):
                meant = "status"
            if meant:
                findings.faults.append(
                    f"{table.source}, {table.column_noun} {heading!r}: is this `{meant}`? Rename it, or say "
                    f"with columns={{{heading!r}: {meant!r}}} or columns={{{heading!r}: None}}."
                )
            else:
                ignored.append(heading)
        if ignored:
            findings.notices.append(
                f"{table.source}: responses do not use {_listed(ignored)}; `columns` can map them."
            )


def _resembled(heading: str) -> str | None:
    if _key(heading) in _KNOWN:
        return None
    if _STATUS_WORD.search(heading):
        return "status"
    if _END_WORD.search(heading):
        return "valid_until"
    return next(iter(get_close_matches(heading.casefold().replace(" ", "_"), COLUMNS, 1, 0.82)), None)


def _records_approval(table: Table, position: int, *, has_status: bool) -> bool:
    """Whether a column's cells read like verdicts, as under 'Legal sign-off' or 'Stage'."""
    cells = {row.cells.get(position) for row in table.rows}
    words = {plain(cell) or cell for cell in cells if isinstance(cell, str)}
    if _APPROVAL_WORD.search(plain(table.headings[position])):
        return not words.isdisjoint({"approved", *WITHHELD, *YES, *NO})
    return not has_status and not words.isdisjoint({"approved", "notapproved", "draft"})


def _listed(headings: Iterable[str]) -> str:
    return ", ".join(map(repr, headings))
