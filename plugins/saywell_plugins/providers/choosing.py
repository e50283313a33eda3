"""Which model answers a request, and how deeply it reasons."""

from collections.abc import Callable

from attrs import frozen

from saywell.records import Effort, ModelConfig, Request, Route

_LIGHT_ROUTES = (Route.RANK, Route.COMPACTION)


@frozen
class Choice:
    model: str
    reasoning: str | None
    """None leaves it to the model."""


@frozen(kw_only=True)
class Lineup:
    """A vendor's models by size."""

    small: str
    medium: str
    large: str
    depths: Callable[[str], tuple[str, ...]]
    """The depths that a model is known to accept, of none, low, medium and high, in that order."""

    def choose(self, config: ModelConfig, request: Request) -> Choice:
        effort = request.effort
        if request.route in _LIGHT_ROUTES:
            model, depth = self.small, ("none", "none", "none", "low", "medium")[effort]
        else:
            model = (
                self.small if effort <= Effort.LOW else self.large if effort == Effort.MAX else self.medium
            )
            depth = ("none", "low", "low", "medium", "high")[effort]
        model = config.name or model
        accepted = self.depths(model)
        nearest = depth if depth in accepted else next(iter(accepted), None)
        return Choice(model, config.reasoning or nearest)
