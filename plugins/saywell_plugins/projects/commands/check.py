from datetime import datetime
from pathlib import Path
from typing import get_args

import click

import saywell as p
from saywell.plugin import suggest
from saywell_plugins.projects.checking.findings import Code, Finding, in_words, tally
from saywell_plugins.projects.options import project_argument
from saywell_plugins.projects.output import counted, json_option, say, to_json
from saywell_plugins.projects.terminal import run


def _known_codes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    codes = set(get_args(Code)) - {"load"}
    for code in {name.partition(":")[0] for name in given} - codes:
        raise click.BadParameter(f"there is no check {code!r}; {suggest(code, codes)}")
    return given


@click.command("check")
@project_argument
@click.option("--strict", is_flag=True, help="Exit with 1 for warnings too, not only for errors.")
@click.option(
    "--ignore", metavar="CODE[:ID]", multiple=True, callback=_known_codes, help="Leave out these findings."
)
@click.option(
    "--today", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Check as of this day."
)
@click.option("--every-signal", is_flag=True, help="Report signals that stray only narrowly too.")
@click.option("--all", "every", is_flag=True, help="Print every finding, however many are of one kind.")
@json_option
def command(
    project: Path,
    strict: bool,
    ignore: tuple[str, ...],
    today: datetime | None,
    every_signal: bool,
    every: bool,
    as_json: bool,
) -> None:
    """Find faults in a project's wording, rules and prompt builders.

    PROJECT is an agent.yaml or its folder (by default, this one). No model is called.
    """
    from saywell_plugins.projects.checking.checks import check
    from saywell_plugins.projects.opening import open_rehearsal

    async def find() -> tuple[str, list[Finding]]:
        try:
            async with open_rehearsal(project, {}) as opened:
                catalogue = opened.agent.catalogue
                sizes = counted(len(catalogue.responses), "response"), counted(len(catalogue.rules), "rule")
                return " and ".join(sizes), await check(
                    opened, today.date() if today else None, every_signal=every_signal
                )
        except p.ConfigurationError as error:
            if not as_json:
                raise
            return "", [
                Finding("error", "load", str(project), "", line, "") for line in str(error).splitlines()
            ]

    size, found = run(find())
    findings = [finding for finding in found if not finding.is_among(ignore)]
    ignored = f", {len(found) - len(findings):,} ignored" if ignore else ""
    if as_json:
        say(to_json(findings))
    else:
        say(*in_words(findings, every=every), f"{size}: {tally(findings)}{ignored}.")
    if any(strict or finding.severity == "error" for finding in findings):
        raise click.exceptions.Exit(1)
