"""The official Python client against examples/conformance."""

import json
from collections.abc import AsyncIterator

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

MODERN = "2026-07-28"

pytestmark = pytest.mark.anyio
only_modern = pytest.mark.parametrize("revision", [MODERN])


@pytest.fixture(params=[MODERN, "2025-11-25", "2025-06-18", "2025-03-26"])
def revision(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture
async def client(
    server: str | StdioServerParameters, revision: str, monkeypatch: pytest.MonkeyPatch
) -> AsyncIterator[Client]:
    if revision != MODERN:
        # The client accepts older revisions, but has no setting that makes it ask for one.
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", revision)
    mode = "auto" if revision == MODERN else "legacy"
    async with Client(
        server, mode=mode, elicitation_callback=person, read_timeout_seconds=60
    ) as client:
        assert client.protocol_version == revision
        yield client


async def person(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
    """Gives a name when asked, and agrees to demote only Pluto."""
    if params.message == "What is your name?":
        return types.ElicitResult(action="accept", content={"name": "tester"})
    return types.ElicitResult(action="accept" if params.message == "Demote Pluto?" else "decline")


def text_of(result: types.CallToolResult) -> str:
    assert isinstance(result.content[0], types.TextContent)
    return result.content[0].text


async def test_lists_tools(client: Client) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools["get_planet"].input_schema["required"] == ["name"]
    assert tools["get_planet"].output_schema


async def test_calls_a_tool(client: Client) -> None:
    result = await client.call_tool("get_planet", {"name": "Mars"})
    mars = {"name": "Mars", "order": 4}
    assert json.loads(text_of(result)) == mars
    assert result.structured_content == mars


async def test_receives_an_error_from_a_tool_with_an_output_schema(client: Client) -> None:
    result = await client.call_tool("get_planet", {"name": "Pluto"})
    assert result.is_error
    assert "Pluto is not a planet." in text_of(result)


async def test_receives_an_array(client: Client, revision: str) -> None:
    result = await client.call_tool("list_planets", {"limit": 1})
    planets = [{"name": "Mercury", "order": 1}]
    expected = planets if revision == MODERN else {"result": planets}
    assert result.structured_content == expected
    assert "Mercury" in text_of(result)


async def test_reads_a_resource(client: Client) -> None:
    [contents] = (await client.read_resource("test://planets/Earth")).contents
    assert isinstance(contents, types.TextResourceContents)
    assert json.loads(contents.text) == {"name": "Earth", "order": 3}


async def test_completes_a_prompt_argument(client: Client) -> None:
    prompt = types.PromptReference(name="test_prompt_with_arguments")
    result = await client.complete(prompt, {"name": "arg1", "value": "m"})
    assert result.completion.values == ["Mercury", "Mars"]


async def test_receives_progress(client: Client) -> None:
    reports: list[float] = []
    finished = anyio.Event()

    async def note(progress: float, total: float | None, message: str | None) -> None:
        reports.append(progress)
        if progress == total:
            finished.set()

    await client.call_tool("test_tool_with_progress", progress_callback=note)
    with anyio.fail_after(60):
        await finished.wait()
    assert reports == [0, 50, 100]


@only_modern
async def test_fills_in_a_form(client: Client) -> None:
    result = await client.call_tool("test_input_required_result_elicitation")
    assert text_of(result) == "Hello, tester!"


@only_modern
async def test_runs_a_tool_only_if_the_person_confirms(client: Client) -> None:
    agreed = await client.call_tool("demote_planet", {"name": "Pluto"})
    assert text_of(agreed) == "Pluto is now a dwarf planet."
    refused = await client.call_tool("demote_planet", {"name": "Earth"})
    assert refused.structured_content["error"] == "declined"
