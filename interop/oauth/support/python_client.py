"""Connects to Ironfang by its URL alone, and prints its scopes before and after a step-up."""

import sys

import anyio
from mcp import Client
from mcp.client.oauth import BrowserAuth


async def open_url(url: str) -> None:
    print(url, flush=True)


async def print_scopes(client: Client) -> None:
    connection = await client.call_tool("ironfang.connection.get")
    print(*connection.structured_content["scopes"])


async def main(endpoint: str) -> None:
    async with Client(endpoint, auth=BrowserAuth("Python agent", open_url=open_url)) as client:
        await print_scopes(client)
        await client.call_tool("audit.site.list")
        await print_scopes(client)


anyio.run(main, sys.argv[1])
