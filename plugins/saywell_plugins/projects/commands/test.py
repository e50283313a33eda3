from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import saywell as p
from saywell_plugins.projects.options import model_options, project_argument, store_option
from saywell_plugins.projects.output import json_option, say, to_json
from saywell_plugins.projects.terminal import run, tell

if TYPE_CHECKING:
    from saywell_plugins.projects.scenarios.running import Result

FAILED, NOT_ALL_RUN = 1, 3
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("test")
@project_argument
@click.option("-f", "--file", "files", type=_FILE, multiple=True, help="In place of the project's scenarios.")
@click.option("-k", "word", metavar="TEXT", help="Run only the scenarios with this in their name.")
@click.option("--selection-only", is_flag=True, help="Leave out the scenarios that need a model.")
@click.option("--repeats", type=click.IntRange(1, 1000), help="Run each that needs a model so many times.")
@click.option("--jobs", type=click.IntRange(1, 64), default=4, show_default=True, help="Runs at a time.")
@click.option("--junit", type=_FILE, help="Write JUnit XML to this file.")
@click.option("--from-session", metavar="ID", help="Print a stored session as a scenario, and run nothing.")
@model_options
@store_option
@json_option
def command(
    project: Path,
    files: tuple[Path, ...],
    word: str | None,
    selection_only: bool,
    repeats: int | None,
    jobs: int,
    junit: Path | None,
    from_session: str | None,
    overrides: dict[str, Any],
    as_json: bool,
) -> None:
    """Run a project's scenarios, with mocks in place of its tools.

    They are in scenarios.yaml, or a folder called scenarios, beside agent.yaml. It exits with 1 if one
    fails, and with 3 if none fails but one could not run.
    """
    from tqdm import tqdm  # type: ignore[import-untyped]

    from saywell_plugins.projects.project import find_agent_file
    from saywell_plugins.projects.scenarios import reports
    from saywell_plugins.projects.scenarios.running import Result, Runner
    from saywell_plugins.projects.scenarios.scenario import read_scenarios

    store = {"store": overrides.pop("store")} if "store" in overrides else {}
    if from_session is not None:
        return run(_print_session(project, store, from_session))
    results = [
        Result(scenario, (repeats or scenario.repeats or 1) if scenario.needs_model else 1)
        for scenario in read_scenarios(find_agent_file(project).parent, files)
        if (word or "").casefold() in scenario.name.casefold()
        and not (selection_only and scenario.needs_model)
    ]
    if not results:
        raise p.ConfigurationError("That leaves no scenario to run; check the file, -k and --selection-only.")
    if junit:
        _write(junit, b"")  # so that a path which cannot be written is known before any model is paid

    with tqdm(total=sum(result.runs for result in results), unit=" runs", leave=False, disable=None) as bar:
        uncovered = run(Runner(path=project, overrides=overrides, jobs=jobs, on_run=bar.update).run(results))
    coverage = None if word else uncovered
    say(*[to_json(reports.as_data(results, coverage))] if as_json else reports.in_words(results, coverage))
    if junit:
        _write(junit, reports.as_junit(results))
    raise click.exceptions.Exit(_exit_code(results))


def _exit_code(results: list["Result"]) -> int:
    statuses = {result.status for result in results}
    return FAILED if "failed" in statuses else NOT_ALL_RUN if "not run" in statuses else 0


def _write(file: Path, content: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise click.FileError(str(file), error.strerror) from None


async def _print_session(project: Path, store: dict[str, Any], session_id: str) -> None:
    from saywell_plugins.projects.opening import open_records
    from saywell_plugins.projects.scenarios.recording import scenario_of

    async with open_records(project, store) as server:
        click.echo((await scenario_of(server, session_id)).encode(), nl=False)
    tell(
        "This holds what a customer wrote and what tools returned: take out personal data before keeping it."
    )
