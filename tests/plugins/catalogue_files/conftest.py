import pytest

import saywell as p


@pytest.fixture
async def agent(open_agent):
    return await open_agent()


@pytest.fixture
def load(agent, tmp_path):
    """Loads text or bytes as a file with the given suffix."""

    async def load(content, suffix="csv", **options):
        path = tmp_path / f"replies.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return await agent.load_responses(path, **options)

    return load


@pytest.fixture
def refusal(load):
    async def refusal(*arguments, **options):
        with pytest.raises(p.SaywellError) as caught:
            await load(*arguments, **options)
        return str(caught.value)

    return refusal
