"""The responses of a Rasa project, with signals from its NLU examples."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from saywell import InvalidInputError
from saywell.records import Imported
from saywell_helpdesk.files import read_yaml
from saywell_helpdesk.importing import Conversion, LeftOutError, Options, Reader, literal
from saywell_helpdesk.rasa_links import examples_by_intent, intents_by_response

MAX_SIGNALS = 1_000
_DOMAINS = ("domain.yml", "domain.yaml", "domain")
_SLOT = re.compile(r"\{\{([^{}\n]*)\}\}|\{([^{}\n]+)\}")
_UNDERSTOOD = {"text", "id", "channel", "condition", "metadata", "translation"}


@frozen(kw_only=True)
class RasaOptions(Options):
    channel: str | None = None
    """Use this channel's variations where a response has them."""
    data: str = "data"
    """The training data, relative to the folder that holds the domain."""


def _convert(path: Path, options: RasaOptions) -> Imported:
    conversion = Conversion(options, {})
    documents = _documents(path, options, conversion)
    responses = list(_responses(documents))
    if not responses:
        raise InvalidInputError(f"{path} has no `responses`; name a Rasa project's folder or its domain.")
    examples = examples_by_intent(list(documents.values()))
    links = intents_by_response(list(documents.values()))
    used: set[str] = set()
    for file, name, variations in responses:
        # A retrieval intent, such as faq/hours, is tied to its response by name alone.
        intents = [*links.get(name, ()), *([name.removeprefix("utter_")] if "/" in name else [])]
        signals = tuple(dict.fromkeys(text for intent in intents for text in examples.get(intent, ())))
        _add_variations(file, name, variations, signals, bool(examples), options, conversion)
        used.update(intents)
    for intent in (intent for intent in examples if intent not in used):
        conversion.notice(
            "Examples not used, as no rule or story opens with the intent and a response", intent
        )
    return conversion.result()


def _documents(path: Path, options: RasaOptions, conversion: Conversion) -> dict[str, dict[str, Any]]:
    """The domain and the training data, by their paths within the project."""
    domain = next((path / name for name in _DOMAINS if (path / name).exists()), path)
    data = domain.parent / options.data
    files = _yaml_files(domain) if domain.is_dir() else [domain]
    files += [data] if data.is_file() else _yaml_files(data)
    for old in sorted(data.rglob("*.md")):
        conversion.notice("Not read, as only YAML training data is", old.name)
    if not data.exists():
        conversion.notice("No signals, as there is no training data at", options.data)
    read = {
        str(f.relative_to(domain.parent) if f.is_relative_to(domain.parent) else f): read_yaml(f)
        for f in files
    }
    return {name: document for name, document in read.items() if isinstance(document, dict)}


def _yaml_files(folder: Path) -> list[Path]:
    return sorted(file for pattern in ("*.yml", "*.yaml") for file in folder.rglob(pattern))


def _responses(documents: dict[str, dict[str, Any]]) -> Iterator[tuple[str, str, list[Any]]]:
    for file, document in documents.items():
        responses = document.get("responses") or document.get("templates") or {}
        if not isinstance(responses, dict):
            raise InvalidInputError(f"{file}: `responses` is not a mapping of names, so this is not Rasa's.")
        for name, variations in responses.items():
            listed = variations if isinstance(variations, list) and variations else [variations]
            yield file, name, [item if isinstance(item, dict) else {"text": item} for item in listed]


def _add_variations(
    file: str,
    name: str,
    variations: list[dict[str, Any]],
    signals: tuple[str, ...],
    has_training_data: bool,
    options: RasaOptions,
    conversion: Conversion,
) -> None:
    """The first that converts takes the response's name and signals."""
    offered = any(v.get("channel") == options.channel and not v.get("condition") for v in variations)
    channel = options.channel if offered else None
    originals: list[tuple[str, dict[str, Any], dict[str, bool]]] = []
    for number, variation in enumerate(variations, 1):
        with conversion.item(file, name if len(variations) == 1 else f"{name} (variation {number})"):
            _check_variation(variation, channel, conversion)
            rephrase = str(_part(variation, "metadata").get("rephrase")).lower()
            exact = {"true": False, "false": True}.get(rephrase, options.exact)
            # Sent word for word on a mere resemblance, "I have cancelled it" would be false.
            shared = {"exact": exact, "only_with_policy": exact and has_training_data and not signals}
            response_id, own = (f"{name}.{number}", ()) if originals else (name, signals)
            template = _template(variation.get("text"), variation, conversion)
            conversion.add(template, id=response_id, signals=own[:MAX_SIGNALS], **shared)
            if len(own) > MAX_SIGNALS:
                conversion.remark(f"Imported with only the first {MAX_SIGNALS:,} examples as signals")
            if shared["only_with_policy"]:
                conversion.remark("Used only once attached to a policy, as no example leads straight to it")
            originals.append((response_id, variation, shared))
    for original, variation, shared in originals:
        for locale, text in _part(variation, "translation").items():
            with conversion.item(file, f"{name} ({locale})"):
                template = _template(text, variation, conversion)
                conversion.add(
                    template, id=f"{original}.{locale}", locale=locale, variant_of=original, **shared
                )


def _check_variation(variation: dict[str, Any], channel: str | None, conversion: Conversion) -> None:
    if variation.get("condition"):
        raise LeftOutError("it is said only under a `condition`")
    if variation.get("channel") != channel:
        raise LeftOutError(f"it is for the channel {variation.get('channel', 'default')!r}")
    extras = [key for key, value in variation.items() if value and key not in _UNDERSTOOD]
    extras += [
        f"metadata.{key}" for key in _part(variation, "metadata") if key not in ("rephrase", "template")
    ]
    if extras and not variation.get("text"):
        raise LeftOutError(f"it has {' and '.join(extras)} but no text")
    for key in extras:
        conversion.remark(f"Imported without its {key}")


def _part(variation: dict[str, Any], key: str) -> dict[str, Any]:
    part = variation.get(key)
    return part if isinstance(part, dict) else {}


def _template(text: Any, variation: dict[str, Any], conversion: Conversion) -> str:
    if not isinstance(text, str):
        raise LeftOutError("there is no text")
    if _part(variation, "metadata").get("template") == "jinja":
        raise LeftOutError("it is a Jinja template over Rasa's own state")
    pieces, end = [], 0
    for found in _SLOT.finditer(text):
        doubled, slot = found.groups()
        if slot and not re.fullmatch(r"[\w.-]+", slot):
            raise LeftOutError(f"{found[0]} cannot be converted")
        converted = f"{{{{ {conversion.field(slot)} }}}}" if slot else literal(f"{{{doubled}}}")
        pieces += [literal(text[end : found.start()]), converted]
        end = found.end()
    return "".join([*pieces, literal(text[end:])])


def _recognises(path: Path) -> bool:
    return path.name in _DOMAINS or any((path / name).exists() for name in _DOMAINS)


READER = Reader(RasaOptions, _recognises, _convert)
