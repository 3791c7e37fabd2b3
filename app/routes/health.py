"""What an orchestrator asks: is the process alive, and can it serve?"""

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from domain.errors import Unavailable
from services.product import Product

TIMEOUT = 2


def routes(product: Product) -> list[Route]:
    async def alive(_: Request) -> JSONResponse:
        return JSONResponse({"status": "ok"})

    async def ready(_: Request) -> JSONResponse:
        """Only PostgreSQL counts: without Redis or search, Masthead still serves."""
        try:
            async with asyncio.timeout(TIMEOUT):
                await product.read(product.state.get)
        except (Unavailable, TimeoutError):
            return JSONResponse({"status": "database unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    return [Route("/healthz", alive), Route("/readyz", ready)]
