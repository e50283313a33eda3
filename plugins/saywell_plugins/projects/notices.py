"""What the commands tell an operator about a project as it opens and changes."""

from collections.abc import Iterator

from saywell import SaywellError
from saywell_plugins.projects.code import describe
from saywell_plugins.projects.project import WAYS_TO_SET_A_MODEL, Project


def opening_notices(project: Project) -> Iterator[str]:
    if not project.has_model:
        yield (
            "Running with no model: replies are approved answers, word for word, and no tool runs. "
            f"For a whole conversation, {WAYS_TO_SET_A_MODEL}."
        )
    yield from _resting(project)


async def reload_and_report(project: Project) -> str:
    try:
        needing_restart = await project.reload()
    except Exception as error:  # The project's own code may raise anything.
        problem = error if isinstance(error, SaywellError) else describe(error, project.folder.absolute())
        return f"The edit was not applied, and the last good version still answers:\n{problem}"
    catalogue = project.agent.catalogue
    lines = [f"Reloaded. Responses: {len(catalogue.responses):,}, rules: {len(catalogue.rules):,}."]
    if needing_restart:
        lines.append(f"Restart to apply the change to {', '.join(needing_restart)}.")
    return "\n".join([*lines, *_resting(project)])


def _resting(project: Project) -> Iterator[str]:
    if project.resting_rules:
        yield (
            "Rules left out, with their responses, because only a model can tell when their disclosures are "
            f"due: {', '.join(project.resting_rules)}."
        )
