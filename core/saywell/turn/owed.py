"""What a reply must disclose."""

from attrs import frozen

from saywell.records import Disclosure
from saywell.turn.exit_checks import Checks, forbidden_in
from saywell.turn.matching import Ruling
from saywell.turn.shelf import Shelf


@frozen
class Owed:
    disclosures: tuple[Disclosure, ...] = ()
    faults: tuple[str, ...] = ()
    """Why others cannot go out. Any of these fails the turn."""


async def owed(shelf: Shelf, ruling: Ruling, checks: Checks) -> Owed:
    catalogue, context = shelf.edition.catalogue, shelf.context
    opening = [
        id
        for id in catalogue.opening_disclosures
        if catalogue.responses[id].family not in shelf.circumstances.said
    ]
    due = [
        *((reference, None) for reference in (*opening, *ruling.disclosures)),
        *((reference, call) for call in context.tool_results for reference in call.disclosures),
    ]
    disclosures: dict[str, Disclosure] = {}
    faults = []
    for reference, call in due:
        name = f"The disclosure {reference!r}" if reference in catalogue.responses else "A tool's disclosure"
        examples = shelf.disclosure(reference, call)
        if examples is None:
            faults.append(
                f"{name} is an unknown id, is out of date, or lacks a field or the customer's locale."
            )
        for example in examples or ():
            if await forbidden_in(example.text, context.agent, checks):
                faults.append(f"{name} holds forbidden wording; change the one or the other.")
            else:
                disclosures.setdefault(example.text, Disclosure(example=example, opens=reference in opening))
    return Owed(tuple(disclosures.values()), tuple(faults))
