import pytest

import saywell as p


@pytest.fixture
async def agent(tmp_path):
    options = {"models": {"*": "catalogue"}, "store": "memory", "plugins": ["helpdesk"]}
    async with p.Server(home=tmp_path / "home", **options) as server:
        yield await server.create_agent("Ada", "Help with orders.", approved_only=True)
