from functools import reduce
from pathlib import Path

import saywell as p
from saywell.records import Route
from saywell.testing import installed


def test_plugins_shows_each_with_its_distribution_and_what_it_provides(saywell, install):
    install(
        "acme", "@hookimpl\ndef saywell_retrievers(): return [Component(n, print) for n in ('crm', 'wiki')]"
    )
    result = saywell("plugins")
    assert result.exit_code == 0
    assert (
        "acme (acme-dist 1.0): loaded; used only where you name it\n    retrievers: crm, wiki\n"
        in result.output
    )
    assert "): loaded\n    vector stores: exact, chroma\n" in result.output


def test_plugins_says_why_one_did_not_load(saywell, install):
    install("acme", "import no_such_sdk")
    install("zenith", "@hookimpl\ndef saywell_retrievers(): yield Component('knowledge', print)")
    result = saywell("plugins")
    assert result.exit_code == 1
    assert "acme (acme-dist 1.0): did not load\n    ModuleNotFoundError: No module named" in result.output
    assert (
        "zenith (zenith-dist 1.0): did not load\n    its retriever 'knowledge' has the same" in result.output
    )


def test_prompts_lists_every_routes_sections_and_leaves_no_file(saywell, tmp_path):
    library = installed("default_prompts", "default")
    expected = [
        name for route in Route if library.templates(route) for name in (route, *library.templates(route))
    ]
    assert [line.split()[0] for line in saywell("prompts").stdout.splitlines()] == expected
    assert [path.name for path in tmp_path.rglob("*")] == [Path.cwd().name]


def test_prompts_prints_any_template_byte_for_byte_with_a_name_that_works_in_code(saywell):
    library = installed("default_prompts", "default")
    templates = {name: template for route in Route for name, template in library.templates(route).items()}
    for name, template in templates.items():
        result = saywell("prompts", name)
        assert result.stdout_bytes == template.encode()
        in_code = result.stderr.splitlines()[0].removeprefix("In code: p.")
        assert reduce(getattr, in_code.split("."), p) == name


def test_prompts_takes_a_name_from_code_and_shows_the_props(saywell):
    assert "Props:   {name} {instructions}\n" in saywell("prompts", "PromptBuilder.AGENT_IDENTITY").stderr
    for name in ("Responder.RULES", "p.PromptSections.Responder.RULES"):
        assert saywell("prompts", name).output == saywell("prompts", "responder.rules").output


def test_prompts_suggests_a_name(saywell):
    result = saywell("prompts", "responder.rulez")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "did you mean 'responder.rules'?" in result.stderr
