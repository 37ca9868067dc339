"""The example's FastAPI server, with a count of the transfers that it was asked for."""

from typing import Any

from rest_bank import app as bank

transfers = 0


async def count() -> int:
    return transfers


bank.add_api_route("/count", count, include_in_schema=False)


async def app(scope: dict[str, Any], receive: Any, send: Any) -> None:
    global transfers
    transfers += scope.get("path") == "/transfer"
    await bank(scope, receive, send)
