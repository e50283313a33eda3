import subprocess
import sys

import pytest

import saywell as p
from saywell import testing

HEAVY = (
    "openai anthropic google mcp chromadb numpy onnxruntime starlette fastapi uvicorn aiohttp httpx httpx2"
)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def loaded_by(code):
    modules = python(f"import sys; before = set(sys.modules); {code}; print(*sys.modules.keys() - before)")
    assert modules.returncode == 0, modules.stderr
    return {module.partition(".")[0] for module in modules.stdout.split()}


def test_importing_saywell_loads_no_sdk_numerics_web_framework_or_plugin():
    assert not loaded_by("import saywell") & {*HEAVY.split(), "saywell_plugins"}


def test_a_plugin_that_is_not_in_use_loads_none_either():
    loaded = loaded_by("from saywell.plugin import installed_plugins; installed_plugins()")
    assert "saywell_plugins" in loaded
    assert not loaded & set(HEAVY.split())


@pytest.mark.parametrize("missing", ["pytest", "hypothesis"])
def test_only_the_suites_need_the_testing_extra(missing):
    result = python(
        f"import sys; sys.modules[{missing!r}] = None\n"
        "from saywell.testing import ScriptedModel; print('scripted')\n"
        "from saywell.testing import VectorStoreContract"
    )
    assert result.stdout == "scripted\n"
    assert result.stderr.endswith(f"VectorStoreContract needs {missing}: pip install 'saywell[testing]'.\n")


def test_every_name_is_there():
    assert all(getattr(testing, name) for name in dir(testing))
    assert not hasattr(testing, "NoSuchContract")


def test_a_slip_in_naming_what_is_installed_is_explained():
    with pytest.raises(p.ConfigurationError, match="did you mean 'vector_stores'"):
        testing.installed("vector_store", "exact")
    with pytest.raises(p.ConfigurationError, match="has no embedding models"):
        testing.installed_model("anthropic", "embedding")
