"""What several checks need to know of a project."""

import ast
import inspect
import sys
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from pathlib import Path

from attrs import frozen

from saywell.records import CannedResponse, Catalogue, Circumstances, Rule, locale_chain
from saywell_plugins.projects.agent_file import PolicyEntry
from saywell_plugins.projects.project import Project


@frozen(eq=False)
class Survey:
    project: Project
    today: date

    @property
    def catalogue(self) -> Catalogue:
        return self.project.agent.catalogue

    @property
    def responses(self) -> list[CannedResponse]:
        return list(self.catalogue.responses.values())

    @cached_property
    def named_in_code(self) -> frozenset[str]:
        """The families of the responses whose ids the project's Python holds, as a tool's disclosures are."""
        trees = (ast.parse(file.read_bytes()) for file in set(self._source_files()))
        texts = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
        return frozenset(response.family for response in self.responses if response.id in texts)

    @cached_property
    def disclosures(self) -> frozenset[str]:
        """The families that code must be able to send."""
        catalogue = self.catalogue
        ids = [
            *catalogue.opening_disclosures,
            *(id for r in catalogue.rules.values() for id in r.disclosures),
        ]
        for_tools = (
            family
            for family in self.named_in_code - catalogue.governing_rules.keys()
            if catalogue.responses[family].only_with_policy
        )
        return frozenset([*(catalogue.responses[id].family for id in ids), *for_tools])

    def is_sent_as_written(self, response: CannedResponse) -> bool:
        return response.exact or response.family in self.disclosures

    def circumstances(self, locale: str | None = None) -> Circumstances:
        locales = locale_chain(locale, self.project.agent.profile.fallback_locale)
        return Circumstances(today=self.today, locales=locales)

    def place_of(self, rule: Rule) -> str:
        file = self.project.file
        for entry in (*file.policies, *file.observations):
            content = entry.content if isinstance(entry, PolicyEntry) else getattr(entry, "condition", None)
            if entry.id == rule.id or (not entry.id and content == rule.content):
                return entry.place
        return str(self.project.path)

    def _source_files(self) -> Iterator[Path]:
        """Those imported from beside agent.yaml, and those of tools from anywhere."""
        folder = self.project.folder.absolute()
        for module in list(sys.modules.values()):
            file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
            is_own = file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts
            if is_own and file.suffix == ".py":
                yield file
        for tool in (tool for rule in self.catalogue.rules.values() for tool in rule.tools):
            if inspect.isfunction(tool.function) and (file := Path(inspect.getfile(tool.function))).is_file():
                yield file
