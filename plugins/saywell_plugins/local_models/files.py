"""Finding an embedding model's files: in a folder, in Hugging Face's cache, or by downloading them once."""

import re
from pathlib import Path

from attrs import frozen

from saywell import ConfigurationError, ModelError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "tokenizer.json"
NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""Where exports keep the network, the quickest first."""

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@frozen
class ModelFiles:
    network: Path
    tokenizer: Path


def is_on_hub(name: str) -> bool:
    return bool(_HUB_NAME.fullmatch(name)) and not Path(name).is_dir()


def in_folder(name: str, networks: tuple[str, ...]) -> ModelFiles:
    folder = Path(name).expanduser().absolute()
    if files := _look_in(folder, networks):
        return files
    raise ConfigurationError(
        f"There is no embedding model in {folder}: give 'local:owner/name' for one on huggingface.co, "
        f"or a folder that holds {TOKENIZER} and {' or '.join(networks)}."
    )


def from_hub(name: str, networks: tuple[str, ...]) -> ModelFiles:
    return _cached(name, networks) or _download(name, networks)


def _look_in(folder: Path, networks: tuple[str, ...]) -> ModelFiles | None:
    network = next((folder / name for name in networks if (folder / name).is_file()), None)
    return ModelFiles(network, folder / TOKENIZER) if network and (folder / TOKENIZER).is_file() else None


def _cached(name: str, networks: tuple[str, ...]) -> ModelFiles | None:
    # The cache's layout is documented, and importing the client to read it would slow every start.
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    main = repository / "refs" / "main"
    if not main.is_file():
        return None
    return _look_in(repository / "snapshots" / main.read_text().strip(), networks)


def _download(name: str, networks: tuple[str, ...]) -> ModelFiles:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        tokenizer = Path(hf_hub_download(name, TOKENIZER))
        for network in networks:
            try:
                return ModelFiles(Path(hf_hub_download(name, network)), tokenizer)
            except RemoteEntryNotFoundError:
                continue
    except Exception as error:
        raise ModelError(
            f"The embedding model {name} could not be downloaded from huggingface.co "
            f"({type(error).__name__}): check its name and the connection, or copy it into a folder and "
            "set models={'embedding.*': 'local:/that/folder'}."
        ) from error
    raise ModelError(f"{name} has no {' or '.join(networks)}: choose a model that has an ONNX export.")
