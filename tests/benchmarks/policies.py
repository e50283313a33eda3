"""Real policy documents as rules: how often the right one is in view, and how large the prompts are.

    python -m tests.benchmarks.policies --data PATH [--show]

PATH holds `policies/`, with the tau-bench retail policy (Yao et al. 2024) and the 55 procedures of ABCD
(Chen et al. 2021). The model is scripted. `--show` prints each agent's last prompts.
"""

import argparse
import asyncio
import json
import re
from pathlib import Path
from statistics import mean

import saywell as p
from saywell.testing import ScriptedModel


def retail(folder):
    """The preamble is the instructions, and each heading with its text a policy."""
    preamble, *sections = re.split(r"(?m)^#{2,} ", (folder / "tau_retail.md").read_text("utf-8"))
    return preamble, {section.partition("\n")[0]: section for section in sections}


def abcd(folder):
    rows = map(json.loads, (folder / "abcd_guidelines.jsonl").read_text("utf-8").splitlines())
    return "Help the customers of an online clothes shop.", {
        f"{row['flow']}: {row['subflow']}": "\n".join(
            [f"{row['flow']}: {row['subflow']}", *row["instructions"], *map(_step, row["actions"])]
        )
        for row in rows
    }


def _step(action):
    return " ".join([f"{action['button']}: {action['text']}", *action["subtext"]])


async def measure(source, folder, show):
    instructions, policies = source(folder)
    model = ScriptedModel(lambda _: "May I have your name and order number?")
    async with p.Server(models={"*": model}, store="memory") as server:
        agent = await server.create_agent("Ada", instructions, message_review=True)
        for title, text in policies.items():
            await agent.create_policy(text, id=title)
        in_view = 0
        for title in policies:
            reply = await (await agent.create_session()).send(f"I need help with this: {title.lower()}")
            assert reply.outcome == "delivered", reply.error
            in_view += any(rule.shown for rule in reply.report.rules if rule.id == title)
    size = mean(len(request.text.encode()) for request in model.on("react")) / 1000
    whole = sum(map(len, policies.values())) / 1000
    print(
        f"{source.__name__}: {len(policies)} policies of {whole:.0f} KB; writer's prompt {size:.1f} KB; ",
        end="",
    )
    print(f"asked for by its title, {in_view} were in view")
    for request in model.requests[-2:] if show else ():
        print(f"\n===== {request.route}\n{request.text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    for source in (retail, abcd):
        asyncio.run(measure(source, arguments.data / "policies", arguments.show))


if __name__ == "__main__":
    main()
