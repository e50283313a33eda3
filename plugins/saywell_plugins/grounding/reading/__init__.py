"""From text to values. The same reader serves drafts and sources, so both are understood alike."""

from saywell_plugins.grounding.reading.numbers import CURRENCIES, PERIODS
from saywell_plugins.grounding.reading.reader import Reader
from saywell_plugins.grounding.reading.values import Key, Meaning, Value, stem

__all__ = ["CURRENCIES", "PERIODS", "Key", "Meaning", "Reader", "Value", "stem"]
