"""Walks the whole correction loop with the official Python client, in the current folder's project.

Usage: mcp_client.py auto|legacy PROGRAM|URL
"""

import asyncio
import os
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main(mode: str, target: str) -> None:
    async with AsyncExitStack() as stack:
        if target.startswith("http"):
            headers = {"Authorization": f"Bearer {os.environ['LMP_MCP_BEARER_TOKEN']}"}
            http = httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False)
            await stack.enter_async_context(http)
            client = Client(streamable_http_client(target, http_client=http), mode=mode)
        else:
            env = {"LMP_HOME": os.environ["LMP_HOME"]}
            client = Client(StdioServerParameters(command=target, env=env), mode=mode)
        await stack.enter_async_context(client)
        await walk(client)
        print(client.protocol_version)


async def walk(client: Client) -> None:
    async def call(name: str, **arguments: object) -> Any:
        result = await client.call_tool(name, arguments)
        assert not result.is_error, result
        return result.structured_content

    async def refusal(name: str, **arguments: object) -> str:
        result = await client.call_tool(name, arguments)
        assert result.is_error, result
        return str(result.content)

    assert len((await client.list_tools()).tools) == 10
    mind = (await call("lmp_list_minds"))["minds"][0]
    assert mind["id"] == "baseline"
    package = mind["packagePath"]
    assert (await call("lmp_verify_mind", packagePath=package))["signatureStatus"] == "verified"
    assert "security.eval" in (await call("lmp_get_instructions", paths=["app.py"]))["text"]

    write("app.py", "def run(code):\n    return eval(code)\n")
    failed = await call("enforce_architectural_axioms")
    assert failed["state"] == "needs_revision"
    assert (failed["findings"][0]["ruleId"], failed["findings"][0]["line"]) == ("security.eval", 2)

    write("app.py", "def run(code):\n    return int(code)\n")
    passed = await call("lmp_evaluate_workspace", changedOnly=True)
    assert passed["state"] == "pass"

    status = await call("lmp_get_loop_status", artifactPath=passed["artifactPath"])
    assert [status[key] for key in ("state", "action", "attempt", "fixed")] == [
        "pass",
        "finish",
        2,
        1,
    ]

    write(f"{package}/guidance.md", "Anything goes.\n")
    assert (await call("lmp_verify_mind", packagePath=package))["signatureStatus"] == "invalid"
    assert (await call("lmp_evaluate_workspace"))["state"] == "blocked"

    assert "does not exist" in await refusal("lmp_evaluate_workspace", workspace="no/such/folder")
    assert "outside the root" in await refusal("lmp_evaluate_workspace", workspace="..")


def write(path: str, text: str) -> None:
    Path(path).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
