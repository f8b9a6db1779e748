"""`umpire mcp`, through the protocol's official Python client."""

import asyncio
import re
import subprocess
from pathlib import Path

from conftest import git
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.types import TextContent

FILES = 60


def stop_a_merge(folder: Path) -> None:
    git(folder, "init", "--quiet", "--initial-branch=base")
    git(folder, "config", "user.name", "a7")
    git(folder, "config", "user.email", "a7@example.com")
    for branch, value in (("base", 3), ("source", 1), ("target", 5)):
        if branch != "base":
            git(folder, "checkout", "--quiet", "-b", branch, "base")
        for number in range(FILES):
            (folder / f"retry{number}.py").write_text(f"ATTEMPTS = {value}\n")
        git(folder, "add", ".")
        git(folder, "commit", "--quiet", "--message", branch)
    subprocess.run(["git", "merge", "source"], cwd=folder, capture_output=True, check=False)


async def call(session: ClientSession, tool: str, **arguments: object) -> str:
    [content] = (await session.call_tool(tool, arguments)).content
    assert isinstance(content, TextContent)
    assert len(content.text) < 8200
    return content.text


async def work(folder: Path) -> None:
    server = StdioServerParameters(command="umpire", args=["mcp"], cwd=folder)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        names = {tool.name for tool in (await session.list_tools()).tools}
        assert names == {"resolve", "choose", "review", "radar", "ladder", "more"}

        pages = [await call(session, "resolve")]
        while cursor := re.search(r"cursor (\S+)]$", pages[-1]):
            pages.append(await call(session, "more", cursor=cursor[1]))
        assert pages[0].startswith("Escalation (clash)") and len(pages) > 1
        assert len(re.findall(r"(?m)^retry\d+\.py:1$", "".join(pages))) == FILES

        git(folder, "checkout", "--quiet", "source", "--", ".", ":!retry0.py")
        hunk = {"path": "retry0.py", "line": 1, "option": "source"}
        assert "needs a reason" in await call(session, "choose", **hunk)
        assert "retry0.py: decided and staged" in await call(session, "choose", **hunk, why="Fail")
        assert "lost (target)" in await call(session, "review")
        assert "passed its review" in await call(session, "review", why="--fail fast")
        sides = {"x": "base..target", "y": "base..source"}
        assert "collision" in await call(session, "ladder", node="shop/retry", **sides)
        assert "unknown field" in await call(session, "review", reason="none")


def test_an_agent_resolves_chooses_and_is_reviewed(tmp_path: Path) -> None:
    stop_a_merge(tmp_path)
    asyncio.run(work(tmp_path))
