"""Turns with a model that misbehaves at random, and a customer who interrupts."""

import asyncio
import random
import re
from collections import Counter
from contextlib import AsyncExitStack

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import saywell as p
from saywell.records import PASS
from saywell.testing import ScriptedModel, Step, call, match, reject
from tests.support.agents import WordEmbedder

TOKEN = re.compile(r"Draft_[a-z]+")


class Unruly(ScriptedModel):
    """Each draft has a token of its own, so that its fate can be followed."""

    def __init__(self, seed):
        super().__init__(self.write, reviews=self.review, tool_reviews=self.review_calls, matches=self.judge)
        self.random, self.last_item = random.Random(seed), "first"
        self.efforts, self.passed, self.rejected, self.cleared_calls = {}, set(), set(), set()

    async def dawdle(self):
        await asyncio.sleep(self.random.choice([0, 0, 0.002]))

    async def write(self, request):
        await self.dawdle()
        token = "Draft_" + "".join(self.random.choices("abcdefghij", k=12))
        self.efforts[token] = request.effort
        text, item = f"{token} begins. {token} ends.", self.random.choice([token.lower(), self.last_item])
        self.last_item = item
        return self.random.choice(
            [
                *[text] * 5,
                "",
                f"{token} {{{{ gap }}}}",
                p.ModelError("down"),
                RuntimeError("bug"),
                call("look", item=item),
                call("pay", item=item),
                Step(text) + call("pay", item=item) + call("pay", item=item),
                call("pay", item=5),
                call("invented"),
                Step(calls=(("pay", "{"),)),
            ]
        )

    async def review(self, request):
        await self.dawdle()
        answer = self.random.choice(
            [*[PASS] * 4, reject("No."), reject("No."), "", '{"violations": [', p.ModelError("down")]
        )
        tokens = TOKEN.findall(request.text.rpartition("<draft>")[2])
        (self.passed if answer is PASS else self.rejected).update(tokens)
        return answer

    async def review_calls(self, request):
        answer = self.random.choice([PASS, PASS, reject("No."), "garbage"])
        if answer is PASS:
            self.cleared_calls.update(re.findall(r'<tool_call>pay \{"item":"(\w+)"', request.text))
        return answer

    async def judge(self, request):
        await self.dawdle()
        return self.random.choice([*[match()] * 4, *[match("upset")] * 4, "garbage", p.ModelError("down")])


class Turns(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.runner, self.stack, self.runs = asyncio.Runner(), AsyncExitStack(), []

    @initialize(seed=st.integers(), effort=st.sampled_from([p.Effort.MIN, p.Effort.LOW, p.Effort.MEDIUM]))
    def start(self, seed, effort):
        async def act(context: p.ToolContext, item: str):
            self.runs.append(context.idempotency_key)
            await self.model.dawdle()
            if self.model.random.random() < 0.2:
                raise RuntimeError

        async def start():
            models = {"*": self.model, "embedding.*": WordEmbedder()}
            self.server = await self.stack.enter_async_context(p.Server(models=models, store="memory"))
            agent = await self.server.create_agent("Ada", "Help.", effort=effort)
            await agent.create_policy(
                "Act", tools=[p.tool(name="look")(act), p.tool(name="pay", consequential=True)(act)]
            )
            await agent.create_observation(
                "Upset", id="upset", trigger_effort="high", trigger_message_review=True
            )
            self.session = await agent.create_session()

        self.model = Unruly(seed)
        self.runner.run(start())

    @rule(
        messages=st.lists(
            st.tuples(st.sampled_from(["Upset", "Hello"]), st.sampled_from([0, 0.001, 0.004])),
            min_size=1,
            max_size=3,
        ),
        stream=st.booleans(),
    )
    def talk(self, messages, stream):
        async def talk():
            for text, pause in messages:
                await self.session.post(text, streamed=stream)
                await asyncio.sleep(pause)
            await self.server.idle()

        self.runner.run(talk())

    @invariant()
    def holds(self):
        events = self.runner.run(self.session.events())
        said = {t for e in events if e.kind in ("message", "fragment") for t in TOKEN.findall(e.text)}
        assert not said & self.model.rejected
        assert {t for request in self.model.on("react") for t in TOKEN.findall(request.text)} <= said
        assert not events or events[-1].kind == "status"
        assert Counter(self.runs) == Counter(
            {e.idempotency_key: 1 for e in events if e.kind == "tool_started"}
        )

        for record in self.runner.run(self.server.find_records()):
            own = [event for event in events if event.turn_id == record.turn_id]
            assert [event.kind for event in own[-2:]] == ["message", "status"] and record.text.strip()
            assert (
                sum(not draft.passed for draft in record.drafts)
                <= record.effort.retries + 1
                >= record.retries + 1
            )
            payments = [e.arguments["item"] for e in own if e.kind == "tool_started" and e.name == "pay"]
            assert len(payments) == len(set(payments)) and set(payments) <= self.model.cleared_calls
            for token in TOKEN.findall(record.text):
                # A draft at HIGH effort was either written for a matched rule, and so reviewed, or a guess.
                assert self.model.efforts[token] is not p.Effort.HIGH or token in self.model.passed

    def teardown(self):
        with self.runner:
            self.runner.run(self.stack.aclose())


TestTurns = Turns.TestCase
TestTurns.settings = settings(max_examples=40, stateful_step_count=6)
