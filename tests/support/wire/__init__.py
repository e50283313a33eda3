"""A model server on loopback that speaks, strictly, the Responses, Messages and Chat Completions APIs.

    with Wire() as wire:
        wire.script(Answer(calls=[Call("find_parcel", {"parcel_id": "7"})]), "It's due on Friday.")
        async with p.Server(models={"*": wire.config("anthropic")}) as server: ...
        assert wire.requests[-1].tool_outputs

`Wire(answer)` takes a function from a `Received` to an `Answer`, a text or a dict (a structured answer), and
`WireProcess("module:function")` runs one in a process of its own. Either serves other processes too.
"""

from tests.support.wire.process import WireProcess
from tests.support.wire.script import FAULTS, Answer, Call, Received
from tests.support.wire.server import KEY, PROVIDERS, Wire

__all__ = ["FAULTS", "KEY", "PROVIDERS", "Answer", "Call", "Received", "Wire", "WireProcess"]
