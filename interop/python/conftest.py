"""Runs examples/conformance, which `cargo build` has made."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from mcp import StdioServerParameters

ROOT = Path(__file__).parents[2]
BINARY = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/toolcast-conformance"


@pytest.fixture(scope="session")
def endpoint() -> Iterator[str]:
    command = [str(BINARY), "--listen=127.0.0.1:0", "--log=warn"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield next(line.split()[1] for line in process.stdout if "Endpoint" in line)
        finally:
            process.kill()


@pytest.fixture(params=["http", "stdio"])
def server(request: pytest.FixtureRequest, endpoint: str) -> str | StdioServerParameters:
    if request.param == "http":
        return endpoint
    return StdioServerParameters(command=str(BINARY), args=["--stdio", "--log=warn"])


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"
