"""The `saywell` command in a process of its own, as a user runs it."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

# A job that a shell started in the background would otherwise ignore Ctrl-C, and so would its children.
_HEAR_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
COMMAND = [sys.executable, "-c", f"{_HEAR_CTRL_C}; from saywell.cli import main; main(prog_name='saywell')"]
_TEXT = {"text": True, "encoding": "utf-8"}


def run(*arguments, input="", **options):
    """Run it to its end. Whatever the arguments, a traceback fails the test."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, input=input, capture_output=True, timeout=120, **_TEXT, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextmanager
def running(*arguments, **options):
    """Start it with pipes on all three streams, and kill it at the end if it is still there."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, *map(str, arguments)], **_TEXT, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def write_files(folder: Path, files: dict[str, str]) -> Path:
    """Write texts, dedented, under their relative paths. Returns the folder."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return folder
