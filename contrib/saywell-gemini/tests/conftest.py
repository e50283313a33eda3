"""A loopback server that refuses what the Gemini API refuses."""

import json
import re
from base64 import urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from zlib import crc32

import pytest

from saywell import ModelConfig

KEY = "gemini-key-0123456789"


class Gemini(ThreadingHTTPServer):
    """Each entry of `script` answers one call: a list of chunks, a status, or raw bytes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.signed = [], [], {}

    def config(self, model="gemini", **settings):
        return ModelConfig(
            model, **{"base_url": f"http://127.0.0.1:{self.server_port}", "api_key": KEY} | settings
        )

    def say(self, *parts, finish="STOP"):
        """Script an answer with one chunk for each part. Its first call is signed."""
        parts = [{"text": part} if isinstance(part, str) else part for part in parts]
        if first := next((part for part in parts if "functionCall" in part), None):
            first["thoughtSignature"] = urlsafe_b64encode(b"\xfb\xff thought %d" % len(self.signed)).decode()
            self.signed[first["thoughtSignature"]] = first["functionCall"]
        chunks = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
        if finish:
            chunks[-1]["candidates"][0]["finishReason"] = finish
            counts = {"prompt": 100, "cachedContent": 60, "candidates": 7, "thoughts": 3}
            chunks[-1]["usageMetadata"] = {f"{name}TokenCount": n for name, n in counts.items()}
        self.script.append(chunks)

    def check_generation(self, model, body):
        assert body.keys() <= {"contents", "systemInstruction", "tools", "generationConfig"}, "unknown field"
        config = body.get("generationConfig", {})
        assert "gemini-3" in model or "level" not in str(config.get("thinkingConfig")).lower(), "no levels"
        assert "responseJsonSchema" not in config or config["responseMimeType"] == "application/json"
        assert body["contents"][-1]["role"] == "user", "the last turn must be the user's"
        asked = []
        for content in body["contents"]:
            parts = content["parts"]
            assert parts and all(p.get("text") != "" or "thoughtSignature" in p for p in parts), "empty part"
            answered = [part["functionResponse"] for part in parts if "functionResponse" in part]
            assert [(a["name"], a.get("id")) for a in answered] == asked, "responses must match the calls"
            calls = [part for part in parts if "functionCall" in part]
            asked = [(call["functionCall"]["name"], call["functionCall"].get("id")) for call in calls]
            if (
                calls
                and (signature := calls[0].get("thoughtSignature")) != "skip_thought_signature_validator"
            ):
                assert self.signed.get(signature) == calls[0]["functionCall"], "bad thought_signature"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        model, method = re.fullmatch(r"/v1/models/(.+):(\w+)(?:\?alt=sse)?", self.path).groups()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"model": model, **body})
        if self.headers["x-goog-api-key"] != KEY:
            return self.fail(400, "API key not valid.", {"reason": "API_KEY_INVALID"})
        try:
            if method != "batchEmbedContents":
                self.server.check_generation(model, body)
            elif not any(isinstance(scripted, bytes) for scripted in self.server.script):
                return self.send(200, embed(body["requests"]))
        except AssertionError as complaint:
            return self.fail(400, str(complaint))
        return self.answer(self.server.script.pop(0), streamed=method.startswith("stream"))

    def answer(self, scripted, streamed):
        if isinstance(scripted, int):
            self.fail(scripted, f"It failed for {KEY}.", {"retryDelay": "7s"})
        elif isinstance(scripted, bytes):
            self.send(200, scripted)
        elif streamed:
            self.send(200, "".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in scripted).encode())
        else:
            parts = [
                p for chunk in scripted for c in chunk.get("candidates", ()) for p in c["content"]["parts"]
            ]
            for candidate in scripted[-1].get("candidates", ()):
                candidate["content"]["parts"] = parts
            self.send(200, scripted[-1])

    def fail(self, status, message, *details):
        self.send(status, {"error": {"code": status, "message": message, "details": details}})

    def send(self, status, body):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def embed(requests):
    assert len(requests) <= 100, "at most 100 requests can be in one batch"
    embeddings = []
    for request in requests:
        text = "".join(part["text"] for part in request["content"]["parts"])
        assert text, "empty content"
        values = [0.01] * request["outputDimensionality"]
        for word in text.encode().split():
            values[crc32(word) % len(values)] += 2
        embeddings.append({"values": values})
    return {"embeddings": embeddings}


@pytest.fixture
def gemini():
    with Gemini() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
