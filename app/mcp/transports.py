"""MCP over HTTP and over standard input. The SDK is slow to import, so that waits for first use."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from app.graphql.admission import Admission
from app.runtime import Runtime
from domain.core.actors import Role
from domain.core.errors import Refusal
from services.content import scopes
from services.content.product import Product
from services.publishing import settings

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer


class McpOverHttp:
    """It keeps no sessions, so any process can answer any request."""

    def __init__(self, runtime: Runtime, admission: Admission) -> None:
        self._runtime, self._admission = runtime, admission
        self._server: MCPServer[Any] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        authorization = Headers(scope=scope).get("authorization", "")
        try:
            context = await self._admission.admit(authorization, (scope["client"] or [""])[0])
            context.actor.require(Role.AUTHOR)
        except Refusal as refusal:
            error = {"message": str(refusal), **refusal.extensions}
            headers = {"www-authenticate": "Bearer"} if refusal.status == 401 else {}
            return await JSONResponse({"error": error}, refusal.status, headers)(
                scope, receive, send
            )
        if self._server is None:
            await asyncio.to_thread(import_module, "app.mcp.tools")
        from mcp.server.transport_security import TransportSecuritySettings

        from app.mcp import tools

        server = self._server = self._server or tools.build_server(self._runtime)
        server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            # Each request needs a bearer token, which a page that rebinds a name does not have.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        manager = server.session_manager
        tools.AUTHORIZATION.set(authorization)
        async with manager.run():
            return await manager.handle_request(scope, receive, send)


async def over_stdio(own: Product, token: str) -> None:
    from app.mcp import tools

    await settings.require_served(own)
    runtime = Runtime(own)
    tools.AUTHORIZATION.set(authorization := f"Bearer {token}")
    async with runtime.running(lambda _: (), applies=False):
        (await scopes.authenticate(runtime.product, authorization)).require(Role.AUTHOR)
        await tools.build_server(runtime).run_stdio_async()
