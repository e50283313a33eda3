"""OpenAI's moderation endpoint."""

from saywell.records import ModelConfig
from saywell_plugins.providers.endpoint import Remote
from saywell_plugins.providers.faults import MALFORMED
from saywell_plugins.providers.openai_sdk import openai_endpoint
from saywell_plugins.providers.options import Options
from saywell_plugins.providers.pool import Pool


class OpenAIModerator(Remote):
    def __init__(self, config: ModelConfig, options: Options, pool: Pool) -> None:
        super().__init__(openai_endpoint(config, options, pool))
        self._model = config.name or "omni-moderation-latest"

    async def moderate(self, text: str) -> list[str]:
        answer = await self.endpoint.post("/moderations", {"model": self._model, "input": text})
        try:
            (result,) = answer["results"]
            categories = [name for name, applies in result["categories"].items() if applies]
            return categories or ([] if result["flagged"] is False else ["flagged"])
        except MALFORMED:
            raise self.faults.unreadable() from None
