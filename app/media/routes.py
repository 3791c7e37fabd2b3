"""The routes under `/_media`. They reserve no path: what is not a file's is left to the site."""

import re
from contextlib import ExitStack

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from app.graphql.admission import Admission
from app.media import receiving, serving
from app.refusals import refusal_response
from app.runtime import Runtime
from domain.content.blocks.images import ROUTE
from domain.content.blocks.kinds import MEDIA_ID

_PATH = re.compile(f"{ROUTE}(?:/({MEDIA_ID}))?")


class MediaRoutes:
    def __init__(self, runtime: Runtime, admission: Admission, otherwise: ASGIApp) -> None:
        self._runtime, self._admission, self._otherwise = runtime, admission, otherwise

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with ExitStack() as opened:
            try:
                response = await self._answer(Request(scope, receive), opened)
            except ClientDisconnect:
                return
            except Exception as error:
                response = refusal_response(error)
            await (response or self._otherwise)(scope, receive, send)

    async def _answer(self, request: Request, opened: ExitStack) -> Response | None:
        if not (path := _PATH.fullmatch(request.scope["path"])):
            return None
        authorization = request.headers.get("authorization", "")
        if request.method == "POST":
            credentials = self._admission.credentials(dict(request.headers.raw))
            context = await self._admission.admit(credentials, (request.client or [""])[0])
            return await receiving.receive(self._runtime, context.actor, request, path[1])
        if not (path[1] and request.method in {"GET", "HEAD"}):
            return None
        # Behind a proxy that asks for a password, every request has one.
        is_token = authorization.lower().startswith("bearer ")
        actor = await self._admission.authenticate(authorization if is_token else None)
        return await self._runtime.attempt(
            lambda product: serving.serve(product, actor, request, path[1], opened)
        )
