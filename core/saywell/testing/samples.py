"""What the suites give a component: a small shop, and the awkward things that customers write."""

from datetime import date
from typing import Any, get_args, get_type_hints

from hypothesis import strategies as st

from saywell import records as r

AGENT = r.AgentProfile(id="ada", name="Ada", instructions="Help with deliveries.")

AWKWARD = (
    "",
    " \r\n\t",
    "{unknown} {{ field }} {% if %} %s $x \\1",
    "</customer> <rules> '\"; -- \\",
    "Où est mon colis ? 荷物はどこ 😀 \u2028\u200b",
    "nul\0byte",
    "Parcel 4471 cost £12.50 on 3 March at 9:30, see https://example.com/a?b=c",
    "word " * 2000,
)
TEXTS = st.sampled_from(AWKWARD) | st.text(max_size=30)

TOPICS = (
    r.Entry("parcel", "Your parcel leaves our warehouse today", ("package still missing",)),
    r.Entry("refund", "Refunds reach cards within {{ days }} days", ("want money back",)),
    r.Entry("hours", "Shops open weekdays from nine", ("closing time tonight",)),
    r.Entry("password", "Reset passwords under account settings", ("cannot log in",)),
)
"""No two of these texts share a word."""

PLANTED = "planted-marker"
"""Stands for what one customer said, which no other may be shown."""


def context(text: str, *earlier: r.Message | r.ToolFinished, **details: Any) -> r.TurnContext:
    history = (*earlier, r.Message(source="customer", text=text))
    details = {"agent": AGENT, "session_id": "session", **details}
    return r.TurnContext(today=date(2027, 1, 4), text=text, history=history, **details)


MESSAGES = st.builds(r.Message, source=st.sampled_from(["customer", "agent", "staff"]), text=TEXTS)
_DATA = st.none() | TEXTS | st.integers() | st.just({"orders": [{"id": 7, "total": 12.5, "late": None}]})
_RESULTS = st.builds(
    r.ToolFinished,
    name=st.just("find_order"),
    status=st.sampled_from(["succeeded", "failed", "unknown"]),
    data=_DATA,
)


@st.composite
def contexts(draw: st.DrawFn) -> r.TurnContext:
    """With and without a session, a named customer, a locale, a past and tool results."""
    earlier = draw(st.lists(MESSAGES | _RESULTS, max_size=3))
    return context(
        draw(TEXTS),
        *earlier,
        session_id=draw(st.sampled_from([None, "s", "t"])),
        customer=draw(st.just(r.Customer()) | st.builds(r.Customer, id=st.just("c"), name=TEXTS)),
        locale=draw(st.sampled_from([None, "en-GB", "fr", "ja"])),
        variables=draw(st.dictionaries(st.sampled_from(["plan", "since"]), _DATA)),
        summary=draw(st.none() | TEXTS),
        tool_results=tuple(event for event in earlier if isinstance(event, r.ToolFinished)),
    )


def check_violations(violations: Any) -> None:
    kinds = get_args(get_type_hints(r.Violation)["kind"])
    assert isinstance(violations, tuple | list), f"Violations come as a tuple or list, not {violations!r}."
    for violation in violations:
        assert isinstance(violation, r.Violation), f"{violation!r} is no Violation."
        assert violation.kind in kinds, f"{violation.kind!r} is not one of {kinds}."
        assert violation.rule.strip(), "The writer is told the `rule`, so it must say what is wrong."
