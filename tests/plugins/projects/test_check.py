from importlib.resources import files
from textwrap import dedent

import pytest

from saywell_plugins.projects.checking import builders, likeness
from tests.support import authoring
from tests.support.authoring import append, replace, saywell, saywell_json

shop = authoring.shop


def found(shop, rows="", settings="", *options):
    append(shop / "responses.yaml", dedent(rows))
    append(shop / "agent.yaml", dedent(settings))
    return {(f["severity"], f["code"], f["subject"]): f for f in saywell_json("check", shop, *options)}


@pytest.mark.parametrize("project", ["projects/demo", "commands/starters/agent"])
def test_it_is_quiet_on_a_good_project(project):
    done = saywell("check", files("saywell_plugins") / project, "--strict")
    assert done.exit_code == 0
    assert done.stdout.endswith("0 errors, 0 warnings.\n")


def test_errors_fail_and_warnings_fail_only_when_strict(shop):
    append(shop / "responses.yaml", "- {id: sale, template: The sale is on., valid_until: 2020-01-31}")
    done = saywell("check", shop)
    assert done.exit_code == 0
    assert "responses.yaml, line 21: warning [expired]" in done.stdout and "Fix: Move" in done.stdout
    assert saywell("check", shop, "--strict").exit_code == 1
    assert saywell("check", shop, "--strict", "--ignore", "expired:sale").exit_code == 0
    assert saywell("check", shop, "--ignore", "expird").exit_code == 2
    replace(shop / "agent.yaml", "[eta]", "[other]")
    assert saywell("check", shop).exit_code == 1


def test_a_project_that_does_not_load_is_an_error_in_json_too(shop):
    assert list(found(shop, "- template: '{{ broken'")) == [("error", "load", "")]


def test_fields_that_nothing_supplies(shop):
    rows = """
        - {id: typo, template: 'It comes {{ etta }}.', exact: true}
        - {id: example, template: 'Your coupon is {{ code }}.'}
        - {id: name, template: 'Hello {{ std.customer.nam }}.', exact: true}
        - {id: fine, template: '{{ std.variables.tier }} {{ eta.day }} {{ x | default("") }}', exact: true}
        - {id: pasted, template: 'Dear [CUSTOMER NAME], see [FAQ](https://shop.example).', exact: true}
        - {id: link, template: 'Read the [FAQ](https://shop.example) on sizes.', exact: true}
    """
    findings = found(shop, rows, "variables: [{name: tier}]")
    assert set(findings) == {
        ("error", "unknown-field", "typo"),
        ("warning", "unknown-field", "example"),
        ("error", "unknown-field", "name"),
        ("warning", "foreign-placeholder", "pasted"),
    }
    assert "did you mean 'eta'" in findings["error", "unknown-field", "typo"]["fix"]


def test_until_fields_are_declared_a_tool_has_the_benefit_of_the_doubt(shop):
    replace(shop / "agent.yaml", "fields: [eta]", "")
    assert list(found(shop)) == [("warning", "unknown-field", "on-its-way")]
    replace(shop / "agent.yaml", "tools: [tools:find_order]", "")
    assert list(found(shop)) == [("error", "unknown-field", "on-its-way")]


def test_forbidden_wording(shop):
    rows = """
        - {id: exact, template: Saving is Risk free., exact: true}
        - {id: example, template: Our bonds are a risk-free choice for anyone who is retired.}
    """
    assert set(found(shop, rows, "forbidden: [risk-free, eta]")) == {
        ("error", "forbidden", "exact"),
        ("warning", "forbidden", "example"),
    }


def test_wording_out_of_reach_unless_a_tool_names_it(shop):
    rows = """
        - {id: orphan, template: Nobody sees this., only_with_policy: true}
        - {id: for-a-tool, template: Times are estimates., only_with_policy: true, exact: true}
    """
    append(shop / "tools.py", "NOTICES = ['for-a-tool']")
    assert list(found(shop, rows)) == [("warning", "unreachable", "orphan")]
    assert "on-its-way, pay-later" in str(found(shop, "", "approved_only: true"))


def test_a_disclosure_must_have_wording_for_every_locale_and_day(shop):
    french = "- {id: fr, template: La livraison est gratuite., locale: fr, variant_of: delivery}"
    assert list(found(shop, french)) == [("warning", "untranslated", "credit-terms")]
    replace(shop / "responses.yaml", "to status.", "to status.\n  locale: en\n  valid_until: 2040-01-31")
    (gap,) = found(shop).values()
    assert gap["severity"] == "error" and "customers with no locale, fr" in gap["problem"]
    french = "- {id: fr2, template: Sous réserve., locale: fr, variant_of: credit-terms}"
    assert not found(shop, french, "fallback_locale: en")
    assert list(found(shop, "", "", "--today", "2040-01-20")) == [
        ("warning", "disclosure-gap", "credit-terms")
    ]
    assert ("error", "disclosure-gap", "credit-terms") in found(shop, "", "", "--today", "2040-02-01")


def test_more_responses_than_there_is_room_for(shop):
    replace(shop / "agent.yaml", "[on-its-way]", "[on-its-way, returns]")
    findings = found(shop, "", "effort: low\nlimits: {max_unranked_canned_responses: 1}")
    assert ("warning", "unranked", "delivery") in findings
    crowded = findings["warning", "crowded-rule", "track"]
    assert "1 of its own" in crowded["problem"] and crowded["place"].endswith("agent.yaml, line 6")


@pytest.mark.parametrize("block", [2, 512])
def test_duplicates_and_misplaced_signals(shop, monkeypatch, block):
    monkeypatch.setattr(likeness, "BLOCK", block)
    rows = """
        - {id: again, template: You can return anything that is unused within 14 days.}
        - id: hours
          template: We open at nine.
          signals: [when do you open, are you open on Sundays, what do you charge for shipping]
        - {id: sizes, template: Our sizes run small so try one size up., signals: ["It doesn't fit."]}
        - {id: old, template: Gift wrap costs £2., valid_until: 2040-01-01}
        - {id: new, template: Gift wrap costs £3., valid_from: 2040-01-02}
    """
    findings = found(shop, rows)
    assert {key[1:] for key in findings} == {
        ("near-duplicate", "again"),
        ("stray-signal", "hours"),
        ("shared-signal", "sizes"),
    }
    assert (
        "finds delivery (responses.yaml, line 6)" in findings["warning", "stray-signal", "hours"]["problem"]
    )


def test_a_signal_that_strays_narrowly_is_reported_only_on_request(shop):
    rows = "- {id: sizes, template: Our sizes run small., signals: [is it true to size, it is too tight]}"
    assert not found(shop, rows)
    assert ("warning", "stray-signal", "returns") in found(shop, "", "", "--every-signal")


def test_builders_that_drop_vary_or_fail(shop, monkeypatch):
    monkeypatch.setattr(builders, "PAUSE", 0)
    code = """
        from itertools import count

        calls = count()

        class Careless(p.PromptBuilder):
            def adapt_section(self, name, template, props):
                return {
                    "responder.examples": "No examples.",
                    "responder.task_description": f"{template} {next(calls)}",
                    "responder.rules": "{ruls}",
                    "responder.disclosures": f"{template} Be brief.",
                }.get(name)
    """
    append(shop / "tools.py", dedent(code))
    assert set(found(shop, "", "prompts: {'react[effort>=high]': 'tools:Careless'}")) == {
        ("warning", "builder-drops", "responder.examples"),
        ("warning", "builder-varies", "responder.task_description"),
        ("error", "builder-fails", "responder.rules"),
    }


def test_many_findings_of_a_kind_are_cut_short_unless_all_are_asked_for(shop):
    append(
        shop / "responses.yaml",
        "".join(f"- {{template: '{n}', valid_until: 2020-01-01}}\n" for n in range(25)),
    )
    assert "and 5 more of [expired]" in saywell("check", shop).stdout
    assert saywell("check", shop, "--all").stdout.count("[expired]") == 25
