"""A working set that has grown large is cut to the rules that still matter."""

from attrs import field, frozen
from attrs.validators import ge

from saywell.contracts import Aftermath
from saywell.records import PruneCase


@frozen
class Kept:
    keep: tuple[str, ...]


@frozen
class Pruning:
    above: int = field(default=30, validator=ge(1))
    to: int = field(default=20, validator=ge(1))

    async def finalize(self, aftermath: Aftermath) -> None:
        rules = {rule.id: rule for rule in aftermath.working_set}
        if aftermath.models is None or len(rules) <= max(self.above, self.to):
            return
        case = PruneCase(context=aftermath.context, rules=tuple(rules.values()), keep=self.to)
        chosen = (await aftermath.models.ask(case, Kept)).keep
        # If the model names too few, the most recently found make up the number.
        best_first = dict.fromkeys([*(id for id in chosen if id in rules), *reversed(rules)])
        await aftermath.remember(working_set=[rules[id] for id in list(best_first)[: self.to]])
