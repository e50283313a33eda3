"""Reports. A large catalogue has a fate for every response and reader, so fates come in pages."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, get_args

from attrs import asdict, fields, frozen
from starlette.responses import Response

from saywell import TurnReport
from saywell.plugin import plain, schema_of
from saywell.records import Fate, Reader, RuleFate, Usage
from saywell_plugins.http.encoding import json_response
from saywell_plugins.http.operations import Call, operation
from saywell_plugins.http.paging import Search

PATH = "/turns/{turn_id}"
FATES_IN_A_REPORT = 100


@frozen(kw_only=True)
class FateView(Fate):
    template: Annotated[str | None, "As it was in that turn."]


@frozen(kw_only=True)
class RuleFateView(RuleFate):
    content: Annotated[str, "As it was in that turn."]


@frozen
class FatePage:
    items: list[FateView]
    total: int


@frozen(kw_only=True)
class FateSearch(Search):
    reader: Reader = "writer"


@frozen(kw_only=True)
class Derived:
    """What a report works out from the stored record."""

    rules: list[RuleFateView]
    fates: Annotated[list[FateView], f"The first {FATES_IN_A_REPORT} for each reader."]
    total_responses: int
    usage: Usage
    cost: float | None


def _report_content() -> dict[str, Any]:
    schema = schema_of(Derived, all_required=True)
    properties = {f.name: schema_of(f.type) for f in fields(TurnReport) if f.init} | schema["properties"]
    pair = properties["shortlists"]["items"]["properties"]["runners_up"]["items"]
    pair["items"] = {"anyOf": pair.pop("prefixItems")}  # Not every OpenAPI tool reads tuples.
    return {"application/json": schema | {"properties": properties, "required": list(properties)}}


@operation("GET", PATH, content=_report_content)
async def get_report(call: Call, turn_id: str) -> Response:
    """All that a turn did. Its prompts are there only if it was one of this worker's latest."""
    report = await call.server.get_report(turn_id)
    return await asyncio.to_thread(lambda: json_response(plain(report) | plain(_derived(report))))


@operation("GET", f"{PATH}/fates")
async def list_fates(call: Call, turn_id: str, query: FateSearch) -> FatePage:
    """Why each response did or did not reach a reader, nearest first, searched by id and template."""
    report = await call.server.get_report(turn_id)
    ids = _nearest_first(report, query.reader)
    page = query.page(ids, lambda id: (id, _template(report, id)), lambda id: _fate(report, id, query.reader))
    return FatePage(*await page)


def _derived(report: TurnReport) -> Derived:
    rules = report.catalogue.rules
    return Derived(
        rules=[RuleFateView(**asdict(fate), content=rules[fate.id].content) for fate in report.rule_fates()],
        fates=[
            _fate(report, response_id, reader)
            for reader in get_args(Reader)
            for response_id in islice(_nearest_first(report, reader), FATES_IN_A_REPORT)
        ],
        total_responses=len(report.catalogue.responses),
        usage=report.usage,
        cost=report.cost,
    )


def _nearest_first(report: TurnReport, reader: Reader) -> Iterator[str]:
    near: dict[str, None] = {}
    if shortlist := report.shortlist(reader):
        shown = (example.id for example in shortlist.shown if example.id)
        near = dict.fromkeys([*shown, *(id for id, _ in shortlist.runners_up), *shortlist.unrenderable])
    yield from near
    yield from (id for id in report.catalogue.responses if id not in near)


def _fate(report: TurnReport, response_id: str, reader: Reader) -> FateView:
    return FateView(**asdict(report.fate(response_id, reader)), template=_template(report, response_id))


def _template(report: TurnReport, response_id: str) -> str | None:
    response = report.catalogue.responses.get(response_id)
    return response.template if response else None
