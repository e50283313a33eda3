"""The authors' commands, run in this process on a small shop's project."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from saywell.cli import main
from tests.support.cli import write_files
from tests.support.wire import KEY

SHOP = {
    "agent.yaml": """
        name: Ada
        instructions: Help with deliveries.
        responses: [responses.yaml]
        fields: [eta]
        policies:
          - id: track
            content: When asked where an order is, look it up.
            tools: [tools:find_order]
            canned_responses: [on-its-way]
          - id: credit
            content: When asked about paying later, explain the plan.
            canned_responses: [pay-later]
            disclosures: [credit-terms]
    """,
    "responses.yaml": """
        - id: returns
          template: You can return anything unused within 30 days.
          signals: [can I send it back, it doesn't fit]
          exact: true
          approved_by: Legal
        - id: delivery
          template: Standard delivery is free.
          signals: [how much is shipping, do you charge for postage]
          exact: true
        - id: on-its-way
          template: Your order is due {{ eta }}.
          signals: [where is my order]
          field_dependencies: [eta]
        - id: pay-later
          template: You can spread the cost over three months.
          only_with_policy: true
        - id: credit-terms
          template: Credit is subject to status.
          exact: true
          only_with_policy: true
    """,
    "tools.py": """
        from pathlib import Path

        import saywell as p

        @p.tool
        async def find_order(number: str) -> p.ToolResult:
            '''Where an order is.'''
            Path(__file__).with_name("the-tool-ran").touch()
            return p.ToolResult({"due": "Monday"}, canned_response_fields={"eta": "on Monday"})
    """,
}


@pytest.fixture
def shop(tmp_path):
    return write_files(tmp_path / "shop", SHOP)


@pytest.fixture(autouse=True)
def wire_key(monkeypatch):
    monkeypatch.setenv("WIRE_KEY", KEY)


def on(wire, provider="compatible"):
    """The options that put a command on a loopback server."""
    config = wire.config(provider)
    return "--model", config.model, "--base-url", config.base_url, "--api-key-env", "WIRE_KEY"


def saywell(*arguments, input=None):
    """Anything but a clean exit or a one-line error is raised."""
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)


def saywell_json(*arguments):
    return json.loads(saywell(*arguments, "--json").stdout)


def append(file: Path, text: str):
    file.write_text(f"{file.read_text(encoding='utf-8').rstrip()}\n{text}\n", encoding="utf-8")


def replace(file: Path, old: str, new: str):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")
