from contextlib import AsyncExitStack

import pytest


@pytest.fixture
async def serve():
    """Start a stand-in. Name this fixture before `launch`, so that gateways stop first."""
    async with AsyncExitStack() as stack:
        yield lambda receiver: stack.enter_async_context(receiver.running())
