"""llama.cpp's real server on loopback. Import the `llama` fixture into a conftest.py or a test module."""

import os
import shutil
import socket
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support.wire.server import Address

SENTENCE = (".", "!", "?", "\n")
_STARTUP_SECONDS = 60


class Llama(Address):
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def config(self, provider, max_output_tokens=48, stop=(), **settings):
        """Greedy and capped, so that runs are repeatable and short.

        The model rambles, and reaching the cap is an error. `stop=SENTENCE` has it finish in time.
        """
        extra = {"temperature": 0, "stop_sequences" if provider == "anthropic" else "stop": list(stop)}
        options = {"max_output_tokens": max_output_tokens, "extra_body": extra}
        return super().config(f"{provider}:small", **{"options": options, "timeout": 120} | settings)


@pytest.fixture(scope="session")
def llama(tmp_path_factory):
    program, model = shutil.which("llama-server"), os.environ.get("SAYWELL_TEST_GGUF")
    if not program:
        pytest.skip("llama-server is not on PATH: install llama.cpp")
    if not (model and Path(model).is_file()):
        pytest.skip("SAYWELL_TEST_GGUF names no file: make one with .ci/small_model.py")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # One thread that never spins, since the other cores are running tests.
    options = (
        f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --threads 1 --poll 0 --cache-ram 1024"
    )
    log = tmp_path_factory.mktemp("llama") / "server.log"
    command = [program, "--model", model, "--jinja", "--offline", *options.split()]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + _STARTUP_SECONDS
            while not _is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"llama-server did not start:\n{log.read_text(errors='replace')[-2000:]}")
                time.sleep(0.1)
            yield Llama(port)
        finally:
            process.kill()


def _is_ready(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()
