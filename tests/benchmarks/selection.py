"""How well responses and rules are found, how the catalogue provider answers, and what a query costs.

    python -m tests.benchmarks.selection --data PATH [PART ...]

PATH holds `banking77/` (Casanueva et al. 2020), `clinc150/` (Larson et al. 2019), `sgd_multiturn/` (from
Schema-Guided Dialogue, Rastogi et al. 2020) and `xsid/` (van der Goot et al. 2021). Settings were chosen on
about half of the queries, so each figure is given for the other half ("held out") and for all.
"""

import argparse
import asyncio
import json
import random
from collections import defaultdict
from contextlib import asynccontextmanager
from importlib.metadata import entry_points
from operator import itemgetter
from pathlib import Path
from statistics import mean
from time import process_time
from uuid import uuid4
from zlib import crc32

from attrs import evolve

import saywell as p
from saywell.plugin import Component, Provider, hookimpl
from saywell.records import PASS, Completion, Route
from saywell.testing import ScriptedModel

MISSED = 999


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def is_held_out(query):
    return crc32(query.get("dialogue", query["text"]).encode()) % 2 == 1


def rank_of(gold, ids):
    return ids.index(gold) if gold in ids else MISSED


def share(results, test):
    """Of `(query, result)` pairs, the percentage whose result passes."""
    return f"{100 * mean(bool(test(result)) for _, result in results):.1f}"


def recall(results, at):
    return f"{share(results, lambda rank: rank < 1)} / {share(results, lambda rank: rank < at)}"


def report(label, results, figure):
    held_out = [pair for pair in results if is_held_out(pair[0])]
    print(f"  {label:52} held out {figure(held_out):13} all {len(results):5}: {figure(results)}", flush=True)


def history_of(query):
    texts = query.get("history", ())
    return [{"role": "agent" if (len(texts) - n) % 2 else "customer", "text": t} for n, t in enumerate(texts)]


@asynccontextmanager
async def open_server(**options):
    async with p.Server(**{"models": {"*": ScriptedModel()}, "store": "memory", **options}) as server:
        yield server


async def agent_with(server, catalogue, signals, exact=False):
    agent = await server.create_agent(f"Ada {uuid4()}", "Help the customer.", approved_only=exact)
    for entry in catalogue:
        await agent.create_canned_response(
            entry["template"], id=entry["id"], signals=entry["signals"][:signals], exact=exact
        )
    return agent


async def ranks(agent, queries):
    results = []
    for query in queries:
        ids = [item.id for item in await agent.shortlist(query["text"], history=history_of(query))]
        results.append((query, rank_of(query["gold"], ids)))
    return results


async def responses(data):
    """Recall at 1 / at 10 through `agent.shortlist`."""
    async with open_server() as server:

        async def measure(label, catalogue, signals, queries):
            agent = await agent_with(server, catalogue, signals)
            report(label, await ranks(agent, queries), lambda results: recall(results, 10))

        for name in ("banking77", "clinc150", "xsid"):
            everything = lines(data / name / "catalogue.jsonl"), lines(data / name / "queries.jsonl")
            for language in dict.fromkeys(entry.get("lang") for entry in everything[0]):
                catalogue, queries = ([x for x in each if x.get("lang") == language] for each in everything)
                for signals in (0, 5, 10):
                    await measure(f"{name} {language or ''} {signals} signals", catalogue, signals, queries)
                if not language:
                    await measure(f"{name}  no signals, where half have 5", *half_bare(catalogue, queries))
                    await measure(
                        f"{name}  5 signals, after another subject", *after_others(catalogue, queries)
                    )


def half_bare(catalogue, queries):
    bare = {entry["id"] for entry in catalogue[::2]}
    mixed = [entry | {"signals": []} if entry["id"] in bare else entry for entry in catalogue]
    return mixed, 5, [query for query in queries if query["gold"] in bare]


def after_others(catalogue, queries):
    """Each message follows two others, picked at random, with their answers."""
    answers, choose = {entry["id"]: entry["template"] for entry in catalogue}, random.Random(0)

    def history():
        return [
            text for other in choose.sample(queries, 2) for text in (other["text"], answers[other["gold"]])
        ]

    return catalogue, 5, [query | {"history": history()} for query in queries]


class Replay:
    """A model that says what it is told to, and the built-in rule matcher with its findings noted."""

    reply, rule, discovery = "", None, None

    @hookimpl
    def saywell_route_models(self):
        yield Provider("replay", generation=lambda config, settings: self)

    @hookimpl
    def saywell_rule_matchers(self):
        (built_in,) = entry_points(group="saywell")["matching"].load().saywell_rule_matchers()

        def noting(setup):
            self._matcher = built_in.factory(setup)
            return self

        yield evolve(built_in, name="noting", factory=noting, default=False)

    async def discover(self, context, rules):
        self.discovery = await self._matcher.discover(context, rules)
        return self.discovery

    async def judge(self, case, models):
        return await self._matcher.judge(case, models)

    async def generate(self, request, on_text=None):
        if request.route == Route.RANK:
            await asyncio.sleep(0.002)  # a verdict that came at once would leave no time to start early
            return Completion(text=json.dumps({"matched": [self.rule] if self.rule else []}), model="replay")
        if on_text:
            on_text(self.reply)
        return Completion(text=self.reply, model="replay")

    async def play(self, agent, query, earlier_rule):
        """Go through the query's conversation: the rules found last, and whether the early start was kept."""
        session, self.rule = await agent.create_session(), earlier_rule
        for said, self.reply in zip(query["history"][::2], query["history"][1::2], strict=True):
            await session.send(said)
        self.rule, self.reply = query["gold_policy"], "Very well."
        reply = await session.send(query["text"])
        assert reply.outcome == "delivered", reply.error
        return self.discovery, reply.report.early_starts == [True]

    async def agent_with(self, server, policies, signals):
        agent = await server.create_agent(f"Ada {uuid4()}", "Help the customer.", reviewers=[])
        for rule in policies:
            text = rule.get("description") or rule["template"]
            own = await agent.create_canned_response(text, only_with_policy=True)
            await agent.create_policy(
                text, id=rule["id"], signals=rule["signals"][:signals], canned_responses=[own]
            )
        return agent


async def conversations(data):
    """Recall at 1 / at 10 through `agent.shortlist`, given four earlier messages."""
    queries = lines(data / "sgd_multiturn/queries.jsonl")
    async with open_server() as server:
        for signals in (5, 10):
            agent = await agent_with(server, lines(data / "sgd_multiturn/catalogue.jsonl"), signals)
            report(f"sgd_multiturn {signals} signals", await ranks(agent, queries), lambda r: recall(r, 10))


async def rules(data):
    """Rule discovery at 1 / at 3 and early starts kept, on sgd_multiturn with the gold rule as the verdict.

    The data has no verdicts for earlier turns, so first there are none. Then they are simulated: the gold
    rule where the data says that it has not changed, and otherwise another rule of the same service.
    "In view" is how often the gold rule is in the dialogue's working set, and the set's mean size.
    """
    queries, policies = (lines(data / f"sgd_multiturn/{name}.jsonl") for name in ("queries", "policies"))

    def simulated(query):
        gold = query["gold_policy"]
        service = (gold or query["gold"]).split(".")[0]
        others = (rule["id"] for rule in policies if rule["id"].startswith(service) and rule["id"] != gold)
        return next(others, None) if query["policy_changed"] else gold

    replay = Replay()
    async with open_server(models={"*": "replay"}, plugins=[replay], rule_matcher="noting") as server:
        for signals in (5, 10):
            agent = await replay.agent_with(server, policies, signals)
            for label, earlier in (("no earlier verdicts", lambda _: None), ("simulated ones", simulated)):
                played = [(query, await replay.play(agent, query, earlier(query))) for query in queries]
                found = [(q, rank_of(q["gold_policy"], d.found)) for q, (d, _) in played if q["gold_policy"]]
                report(f"{signals} signals, {label}: discovery", found, lambda r: recall(r, 3))
                report(f"{signals} signals, {label}: kept", played, lambda r: share(r, itemgetter(1)))
                report(f"{signals} signals, {label}: in view", list(working_sets(played)), in_view)


def working_sets(played):
    """For each turn that has a gold rule, that rule and those that its dialogue has brought into view."""
    sets = defaultdict(frozenset)
    for query, (discovery, _) in sorted(played, key=lambda pair: pair[0]["turn"]):
        sets[query["dialogue"]] |= set(discovery.found) - set(discovery.long_shots)
        if query["gold_policy"]:
            yield query, (query["gold_policy"], sets[query["dialogue"]] | set(discovery.found))


def in_view(results):
    size = mean(len(rules) for _, (_, rules) in results)
    return f"{share(results, lambda result: result[0] in result[1])} in {size:.1f}"


async def first_rules(data):
    """With Banking77 as rules, how often a first message brings in the right one, and in how many."""
    queries, policies = (lines(data / f"banking77/{name}.jsonl") for name in ("queries", "catalogue"))
    replay = Replay()
    async with open_server(models={"*": "replay"}, plugins=[replay], rule_matcher="noting") as server:
        for signals in (0, 5):
            agent, results = await replay.agent_with(server, policies, signals), []
            for query in queries:
                discovery, _ = await replay.play(agent, query | {"history": [], "gold_policy": None}, None)
                results.append((query, (query["gold"], discovery.found)))
            report(f"banking77 {signals} signals", results, in_view)


class Witness:
    """A reviewer that notes the responses that it is shown."""

    role, shown = "judge", ()

    @hookimpl
    def saywell_reviewers(self):
        yield Component("witness", lambda setup: self)

    async def review(self, case, models):
        self.shown = [example.id for example in case.examples]
        return PASS


def real_replies(queries):
    """The reply to a query is in the history of its dialogue's later ones."""
    replies = {
        (q["dialogue"], q["turn"] - back): text
        for q in queries
        for back, text in zip((2, 4), q["history"][::-2], strict=False)
    }
    return [
        q | {"text": replies[key], "history": [{"role": "customer", "text": q["text"]}]}
        for q in queries
        if (key := (q["dialogue"], q["turn"])) in replies
    ]


async def drafts(data):
    """Recall at 1 / at 5 of the reviewer's responses through `agent.review`.

    sgd_multiturn's replies are people's rewordings of its templates, each after its customer's message.
    For looser paraphrases, Banking77's queries stand for drafts, and one other query of each kind for
    its template.
    """
    witness = Witness()
    loose = [entry | {"template": entry["signals"][0]} for entry in lines(data / "banking77/catalogue.jsonl")]
    replies = real_replies(lines(data / "sgd_multiturn/queries.jsonl"))
    async with open_server(plugins=[witness]) as server:
        for label, catalogue, signals, queries in (
            ("sgd_multiturn 5 signals", lines(data / "sgd_multiturn/catalogue.jsonl"), 5, replies),
            ("sgd_multiturn 0 signals", lines(data / "sgd_multiturn/catalogue.jsonl"), 0, replies),
            ("banking77 0 signals", loose, 0, lines(data / "banking77/queries.jsonl")),
        ):
            agent, results = await agent_with(server, catalogue, signals), []
            for query in queries:
                await agent.review(query["text"], history=query.get("history", ()), reviewers=["witness"])
                results.append((query, rank_of(query["gold"], witness.shown)))
            report(label, results, lambda results: recall(results, 5))


async def provider(data):
    """The catalogue provider on CLINC150 with 10 signals, through whole turns, in %."""
    catalogue = lines(data / "clinc150/catalogue.jsonl")
    async with open_server(models={"*": "catalogue"}) as server:
        agent = await agent_with(server, catalogue, 10, exact=True)
        in_scope = await answers(agent, lines(data / "clinc150/queries.jsonl"))
        for outcome in ("right", "wrong", "abstained"):
            report(f"in scope: {outcome}", in_scope, lambda results, o=outcome: share(results, o.__eq__))
        answered = [pair for pair in in_scope if pair[1] != "abstained"]
        report("right, of the answers", answered, lambda results: share(results, "right".__eq__))
        out_of_scope = await answers(agent, lines(data / "clinc150/out_of_scope.jsonl"))
        report("out of scope: abstained", out_of_scope, lambda results: share(results, "abstained".__eq__))


async def turns(data):
    """50 Banking77 messages through whole turns on the catalogue provider, with 5 signals."""
    async with open_server(models={"*": "catalogue"}) as server:
        agent = await agent_with(server, lines(data / "banking77/catalogue.jsonl"), 5, exact=True)
        queries = random.Random(0).sample(lines(data / "banking77/queries.jsonl"), 50)
        outcomes = [outcome for _, outcome in await answers(agent, queries)]
        print(" ", {outcome: outcomes.count(outcome) for outcome in ("right", "wrong", "abstained")})


async def answers(agent, queries):
    results = []
    for query in queries:
        reply = await (await agent.create_session()).send(query["text"])
        assert reply.outcome == "delivered", reply.error
        given = [insertion.id for insertion in reply.report.inserted if insertion.id]
        results.append(
            (query, "abstained" if not given else "right" if given == [query["gold"]] else "wrong")
        )
    return results


async def cost(data):
    """CPU for `agent.shortlist` of a new message, embedding included, as the catalogue grows."""
    texts = [
        query["text"] for name in ("banking77", "clinc150") for query in lines(data / name / "queries.jsonl")
    ]
    random.Random(0).shuffle(texts)
    for size in (200, 2000, 20_000):
        catalogue = [
            {"id": str(n), "template": f"{texts[n % 5000]} See part {n // 5000}.", "signals": []}
            for n in range(size)
        ]
        async with open_server() as server:
            agent = await agent_with(server, catalogue, 0)
            for batch in (texts[5000:5050], texts[5050:5550]):  # the first warms up
                started = process_time()
                for text in batch:
                    await agent.shortlist(text)
            print(f"  {size:6} responses: {(process_time() - started) / len(batch) * 1000:.2f} ms")


PARTS = {
    part.__name__: part
    for part in (responses, conversations, drafts, rules, first_rules, provider, turns, cost)
}


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        print(PARTS[name].__doc__)
        await PARTS[name](arguments.data)


if __name__ == "__main__":
    asyncio.run(main())
