import pytest

from tests.deliveries.conftest import serve
from tests.support.receivers import Network

__all__ = ["serve"]


@pytest.fixture
async def network(serve):
    return (await serve(Network())).settings
