import json

import pytest

from saywell.testing import ChatModelContract, EmbedderContract, installed_model


class OnLoopback:
    @pytest.fixture(autouse=True)
    def _server(self, gemini):
        self.gemini, self.api_key = gemini, gemini.config().api_key


class TestChat(OnLoopback, ChatModelContract):
    def make(self, tmp_path):
        return installed_model(self.gemini.config())

    def script(self, step):
        calls = [{"functionCall": {"name": name, "args": json.loads(given)}} for name, given in step.calls]
        self.gemini.say(*(step.pieces or [step.text]), *calls)

    def script_fault(self, fault):
        if fault == "outage":
            self.gemini.script.append(503)
        else:
            self.gemini.say("Half of", finish={"truncation": "MAX_TOKENS", "refusal": "SAFETY"}.get(fault))

    def received(self):
        return self.gemini.requests[-1]


class TestEmbedder(OnLoopback, EmbedderContract):
    def make(self, tmp_path):
        return installed_model(self.gemini.config(), "embedding")
