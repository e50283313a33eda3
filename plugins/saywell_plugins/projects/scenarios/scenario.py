"""What a file of scenarios may hold."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, ClassVar

from attrs import field, frozen

from saywell import ConfigurationError
from saywell.records import Outcome
from saywell_plugins.projects.agent_file import PatternEntry, Placed
from saywell_plugins.projects.faults import Faults
from saywell_plugins.projects.yaml_records import read_yaml

MAX_REPEATS = 1_000
_USUAL_PLACES = ("scenarios.yaml", "scenarios.yml", "scenarios/**/*.yaml", "scenarios/**/*.yml")


@frozen(kw_only=True)
class Mock:
    """What a tool returns, as in `ToolResult`."""

    MISTAKES: ClassVar = {"canned_response_fields": "call it `fields`."}

    when: Mapping[str, Any] = field(factory=dict)
    """It serves only calls with these arguments."""
    data: Any = None
    fields: Mapping[str, Any] = field(factory=dict)
    canned_responses: tuple[str, ...] = ()
    disclosures: tuple[str, ...] = ()
    failed: bool = False
    hand_off: bool = False


Mocks = Mapping[str, Mock | tuple[Mock, ...]]


@frozen(kw_only=True)
class Call:
    SHORTHAND: ClassVar = "name"

    name: str
    arguments: Mapping[str, Any] = field(factory=dict)


@frozen(kw_only=True)
class Expect:
    first: str | None = None
    writer: tuple[str, ...] = ()
    not_writer: tuple[str, ...] = ()
    reviewer: tuple[str, ...] = ()
    not_reviewer: tuple[str, ...] = ()
    rules_shown: tuple[str, ...] = ()

    rules: tuple[str, ...] = ()
    not_rules: tuple[str, ...] = ()
    tools: tuple[Call, ...] = ()
    not_tools: tuple[str, ...] = ()
    inserted: tuple[str, ...] = ()
    not_inserted: tuple[str, ...] = ()
    says: tuple[str | PatternEntry, ...] = ()
    never_says: tuple[str | PatternEntry, ...] = ()
    outcome: Outcome | None = None

    def __attrs_post_init__(self) -> None:
        if not all(text.strip() for text in (*self.says, *self.never_says) if isinstance(text, str)):
            raise ConfigurationError("`says` and `never_says` cannot hold a blank.")

    @property
    def needs_model(self) -> bool:
        of_actions = self.rules or self.not_rules or self.tools or self.not_tools
        of_the_reply = self.inserted or self.not_inserted or self.says or self.never_says or self.outcome
        return bool(of_actions or of_the_reply)


@frozen(kw_only=True)
class Suppose:
    """In a selection scenario, what stands in for the rule verdict and for tools."""

    rules: tuple[str, ...] = ()
    fields: Mapping[str, Any] = field(factory=dict)


@frozen(kw_only=True)
class Turn(Placed):
    SHORTHAND: ClassVar = "customer"

    customer: str
    agent: str | None = None
    """In a selection scenario, the reply: the reviewer's draft, and history for later turns."""
    suppose: Suppose = Suppose()
    mocks: Mocks = field(factory=dict)
    expect: Expect = Expect()


@frozen(kw_only=True)
class Scenario(Placed):
    MISTAKES: ClassVar = {
        "tools": "put tool results under `mocks`.",
        "expect": "put it in a turn, under `turns`.",
        "customer": "put messages under `turns`, and a name in `customer_name`.",
    }

    name: str
    turns: tuple[Turn, ...]
    mocks: Mocks = field(factory=dict)
    customer_name: str | None = None
    locale: str | None = None
    today: date | None = None
    repeats: int | None = None

    def __attrs_post_init__(self) -> None:
        if all(turn.expect == Expect() for turn in self.turns):
            raise ConfigurationError(f"{self.name!r} could never fail; give one of its turns an `expect`.")
        if self.repeats is not None and not 1 <= self.repeats <= MAX_REPEATS:
            raise ConfigurationError(f"`repeats` is a number from 1 to {MAX_REPEATS:,}.")
        for turn in self.turns:
            if self.needs_model and turn.suppose != Suppose():
                raise ConfigurationError(
                    f"{self.name!r} has mocks or expectations that need a model, which decides for itself; "
                    "remove `suppose`, or move it to a scenario of its own."
                )
            if not (self.needs_model or turn.agent) and (turn.expect.reviewer or turn.expect.not_reviewer):
                raise ConfigurationError("The reviewer's shortlist depends on the reply; give it in `agent`.")

    @property
    def needs_model(self) -> bool:
        return bool(self.mocks) or any(turn.mocks or turn.expect.needs_model for turn in self.turns)


def read_scenarios(folder: Path, files: Sequence[Path]) -> list[Scenario]:
    """From the given files, or else from the usual places in a project's folder."""
    files = files or [file for pattern in _USUAL_PLACES for file in sorted(folder.glob(pattern))]
    if not files:
        raise ConfigurationError(f"There is no {folder / 'scenarios.yaml'}; write one, or name a --file.")
    scenarios: list[Scenario] = []
    faults = Faults()
    for file in files:
        with faults.at():
            scenarios += read_yaml(file, tuple[Scenario, ...])
    faults.raise_any()
    return scenarios
