"""An error as the answer of a plain HTTP route, in the shape that GraphQL gives it."""

from starlette.responses import JSONResponse, Response

from schema.execution.errors import coded


def refusal_response(error: Exception) -> Response:
    refusal = coded(error)
    details, headers = refusal.extensions or {}, {"cache-control": "no-store"}
    if details["status"] in {429, 503}:
        headers["retry-after"] = str(details.get("retryAfter", 1))
    if details["status"] == 401:
        headers["www-authenticate"] = "Bearer"
    return JSONResponse({"errors": [refusal.formatted]}, details["status"], headers)
