"""What every command needs in order to behave in a terminal."""

import asyncio
import re
import warnings
from collections.abc import Coroutine
from typing import Any, TypeVar

import click

from saywell import SaywellError

T = TypeVar("T")

INTERRUPTED = 130
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from a model, file or customer, with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text.replace("\r", ""))


def tell(notice: str) -> None:
    """A word to the operator, kept out of a command's output."""
    click.echo(printable(notice), err=True)


def run(work: Coroutine[Any, Any, T]) -> T:
    """Run a command's body. Ctrl-C ends it quietly, once it has cleaned up."""
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: tell(f"Warning: {message}")
            return asyncio.run(work)
    except KeyboardInterrupt:
        raise click.exceptions.Exit(INTERRUPTED) from None
    except SaywellError as error:
        raise click.ClickException(printable(str(error))) from None
