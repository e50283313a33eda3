"""The contract of an exit check."""

from typing import Any

from attrs import evolve
from hypothesis import strategies as st

from saywell import records as r
from saywell.contracts import ExitCheck
from saywell.testing.contract import Blocking, Contract, for_all
from saywell.testing.samples import AGENT, TEXTS, check_violations

_HOURS = r.Example(text="We OPEN at 9:00  -- it's *early*!", handle="Hours-1")
_NOTICE = r.Disclosure(example=r.Example(text="Calls are recorded."))
_DRAFTS = st.lists(TEXTS | st.sampled_from([f"{_HOURS.marker}", _NOTICE.example.text]), max_size=3).map(
    " ".join
)


class ExitCheckContract(Contract[ExitCheck]):
    """Give `make` and `unacceptable`."""

    acceptable = "Your parcel is on its way."
    unacceptable: str
    """A text that the check stops or changes."""

    def outgoing(self, text: str) -> r.Outgoing:
        """A whole reply at the exit. Override it if the check needs more, such as an agent's option."""
        return r.Outgoing(agent=AGENT, passages=(r.Passage(text),), offered={"Hours-1": _HOURS})

    def test_it_acts_on_the_bad_and_lets_the_good_go(self, subject: Blocking) -> None:
        text, violations = _through(subject, self.outgoing(self.unacceptable))
        assert violations or text != self.unacceptable
        assert not _through(subject, self.outgoing(self.acceptable))[1]

    @for_all(draft=_DRAFTS, sent=st.just("") | _DRAFTS, is_last=st.booleans(), is_owed=st.booleans())
    def test_any_text_gets_the_same_answer_every_time(
        self, subject: Blocking, draft: str, sent: str, is_last: bool, is_owed: bool
    ) -> None:
        outgoing = evolve(self.outgoing(draft), sent=sent, is_last=is_last, disclosures=(_NOTICE,) * is_owed)
        first = _through(subject, outgoing)
        _through(subject, self.outgoing(self.unacceptable))
        assert _through(subject, outgoing) == first, "One check serves all sessions, so it can keep no state."

    def test_bad_words_are_stopped_in_the_middle_of_a_stream(self, subject: Blocking) -> None:
        whole = self.outgoing(self.unacceptable)
        quoted = [fault for fault in _through(subject, whole)[1] if fault.quote and fault.quote in whole.text]
        for sent in ("", "Hello. "):
            midway = _through(subject, evolve(whole, sent=sent, is_last=False))[1]
            assert midway or not quoted, "A released sentence is final, so do not wait for `is_last`."

    def test_a_marker_survives_editing(self, subject: Blocking) -> None:
        text, _ = _through(subject, evolve(self.outgoing(f"Hello. {_HOURS.marker} Bye."), agent=AGENT))
        handles = r.MARKER.findall(text)
        assert handles == [_HOURS.handle] or _HOURS.text in text, "The exact response would be lost."


def _through(check: Blocking, outgoing: r.Outgoing) -> tuple[str, list[Any]]:
    """The text after editing, and the objections to it."""
    passages = check.edit(outgoing)
    assert isinstance(passages, tuple | list)
    for passage in passages:
        assert isinstance(passage, r.Passage)
        assert not passage.inserted or passage.text == passage.inserted.text, (
            "Approved text is never altered."
        )
    violations = check.inspect(evolve(outgoing, passages=tuple(passages)))
    check_violations(violations)
    return r.joined(passages), list(violations)
