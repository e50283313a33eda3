"""Results for people, and for CI."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from saywell_plugins.projects.output import indented, listed
from saywell_plugins.projects.scenarios.running import Result, Uncovered

FAILURES_SHOWN = 3
_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def in_words(results: Sequence[Result], uncovered: Uncovered | None) -> Iterator[str]:
    for result in results:
        status = result.status if result.status == "passed" else result.status.upper()
        score = (
            f" ({result.passes} of {result.runs} runs passed)"
            if result.runs > 1 and not result.obstacle
            else ""
        )
        yield f"{status:<8} {result.scenario.name}{score}"
        yield from (f"    {indented(failure, 6)}" for failure in result.failures[:FAILURES_SHOWN])
    for obstacle in dict.fromkeys(result.obstacle for result in results if result.obstacle):
        yield f"\nWhat was not run: {obstacle} --selection-only leaves such scenarios out."
    yield ""
    if uncovered and uncovered.exact_responses:
        yield f"Exact responses that no passing scenario covers: {listed(uncovered.exact_responses, 30)}."
    if uncovered and uncovered.disclosures:
        yield f"Disclosures that no passing scenario covers: {listed(uncovered.disclosures, 30)}."
    totals = Counter(result.status for result in results)
    yield f"{totals['passed']:,} passed, {totals['failed']:,} failed, {totals['not run']:,} not run."


def as_data(results: Sequence[Result], uncovered: Uncovered | None) -> object:
    scenarios = [
        {
            "name": result.scenario.name,
            "place": result.scenario.place,
            "status": result.status,
            "runs": result.runs,
            "passes": result.passes,
            "failures": result.failures,
            "obstacle": result.obstacle,
        }
        for result in results
    ]
    return {"scenarios": scenarios, "uncovered": uncovered}


def as_junit(results: Sequence[Result]) -> bytes:
    totals = Counter(result.status for result in results)
    counts = {"tests": len(results), "failures": totals["failed"], "errors": totals["not run"], "skipped": 0}
    root = Element("testsuites")
    suite = _element(
        root, "testsuite", name="saywell", time=f"{sum(r.seconds for r in results):.3f}", **counts
    )
    for result in results:
        scenario = result.scenario
        file = scenario.place.rpartition(", line ")[0]
        case = _element(suite, "testcase", name=scenario.name, classname=file, time=f"{result.seconds:.3f}")
        if result.status == "failed":
            failure = _element(case, "failure", message=f"{result.passes} of {result.runs} runs passed")
            failure.text = _legal("\n\n".join(result.failures))
        elif result.status == "not run":
            _element(case, "error", type="not run", message=result.obstacle)
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _element(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: _legal(str(value)) for name, value in attributes.items()})


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
