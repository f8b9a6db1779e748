"""Runs each recipe against the real binary. `gt` is a script."""

import asyncio
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jsonschema
import nats
import pytest
import yaml
from conftest import DEADLINE_S, ROOT, Queue, git, wait_for_words, wait_until
from nats.aio.msg import Msg

DEPLOY = ROOT / "deploy"
ASYNCAPI = yaml.safe_load((DEPLOY / "asyncapi.yaml").read_text())
MERGED = "import os\nimport csv\nimport json"


def validate(subject: str, message: Any) -> None:
    """Checks a message against the schema that the AsyncAPI file gives for its subject."""
    address = subject.replace(".shop", ".{repo}")
    [channel] = [it for it in ASYNCAPI["channels"].values() if it["address"] == address]
    [reference] = channel["messages"].values()
    described = ASYNCAPI["components"]["messages"][reference["$ref"].rpartition("/")[2]]
    schema = json.loads((DEPLOY / described["payload"]["schema"]["$ref"]).read_text())
    jsonschema.validate(message, schema)


def python(folder: Path, script: str, *args: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(DEPLOY / script), *args]
    return subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, timeout=DEADLINE_S, check=False
    )


def merge(queue: Queue, branch: str, test: str = "true") -> subprocess.CompletedProcess[str]:
    names = ["--repo=shop", f"--mr={branch}", "--target=origin/main", f"--source=origin/{branch}"]
    return python(queue.clone, "python/merge_queue.py", "--nats", queue.url, "--test", test, *names)


@contextmanager
def coordinator(queue: Queue, output: Path) -> Iterator[None]:
    command = [sys.executable, str(DEPLOY / "python/coordinator.py"), "--repo=shop"]
    with (
        output.open("w") as file,
        subprocess.Popen([*command, "--nats", queue.url], stdout=file) as process,
    ):
        try:
            yield
        finally:
            process.terminate()


def test_the_queue_merges_a_tested_candidate_and_every_message_fits_its_schema(
    queue: Queue,
) -> None:
    seen: list[Msg] = []

    async def keep(message: Msg) -> None:
        seen.append(message)

    async def overhear() -> None:
        async with await nats.connect(queue.url) as connection:
            await connection.subscribe("umpire.>", cb=keep)
            await connection.flush()
            merged = await asyncio.to_thread(merge, queue, "easy", "grep -q json report.py")
            assert git(queue.clone, "show", f"{merged.stdout.strip()}:report.py") == MERGED
            clash = await asyncio.to_thread(merge, queue, "clash")
            assert (clash.returncode, clash.stdout[:6]) == (1, "clash:")
            await asyncio.to_thread(wait_until, lambda: len(seen) >= 5)

    asyncio.run(overhear())
    topics = [message.subject.split(".")[1] for message in seen]
    assert topics == ["conflicted", "candidate", "tested", "conflicted", "escalation"]
    for message in seen:
        validate(message.subject, json.loads(message.data))
    assert merge(queue, "easy").returncode == 0, "a second try finds the same verdict"


def test_the_queues_own_account_is_enough_for_a_large_candidate_that_fails(
    strict_queue: Queue, tmp_path: Path
) -> None:
    origin = strict_queue.origin
    git(origin, "switch", "--quiet", "easy")
    (origin / "noise.bin").write_bytes(random.Random(1).randbytes(1_500_000))
    git(origin, "add", "noise.bin")
    git(origin, "commit", "--quiet", "--message", "Outgrow a message")
    git(strict_queue.clone, "fetch", "--quiet")

    assert merge(strict_queue, "easy", "false").stdout == "the candidate failed its tests\n"
    assert git(strict_queue.clone, "show", "HEAD:report.py") == MERGED
    with coordinator(strict_queue, tmp_path / "told"):
        wait_for_words(tmp_path / "told", "tests_failed")


def test_the_coordinator_passes_on_a_collision(queue: Queue, tmp_path: Path) -> None:
    place = {"symbol": "total", "path": "report.py"}
    reports: list[dict[str, Any]] = [
        {"session": "a7", "depends_on": [{**place, "relation": "tests"}]},
        {"session": "a3", "moved": [{**place, "change": "removed"}]},
    ]

    async def report() -> None:
        async with await nats.connect(queue.url) as connection:
            for fields in reports:
                message = {"v": 1, "repo": "shop", **fields}
                validate("umpire.radar.report", message)
                body = json.dumps(message).encode()
                reply = await connection.request("umpire.radar.report", body, timeout=DEADLINE_S)
            validate("umpire.collision.{repo}", json.loads(reply.data)["collisions"][0])

    asyncio.run(report())
    told = tmp_path / "told"
    with coordinator(queue, told):
        for words in ('"agent": "a3"', '"agent": "a7"'):
            wait_for_words(told, words)


def test_gas_town_gets_a_fresh_request_and_one_escalation(
    queue: Queue, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    fields = "target: main\nsource_issue: gt-1\nconvoy_id: null\npre_verified: true"
    requests = [
        {"id": f"mr-{branch}", "description": f"branch: {branch}\n{fields}"}
        for branch in ("easy", "clash", "clean")
    ]
    (tmp_path / "requests").write_text(json.dumps(requests))
    gt = tmp_path / "gt"
    gt.write_text(
        '#!/bin/sh\ncd "$(dirname "$0")"\n'
        'if [ "$2" = list ]; then cat requests; else echo $* >> calls; fi\n'
    )
    gt.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    git(tmp_path, "clone", "--quiet", "--depth=1", f"file://{queue.origin}", "crew")
    for printed in ("mr-easy: candidate\nmr-clash: escalation\n", ""):
        done = python(tmp_path / "crew", "gastown/umpire_gastown.py", "shop", "--nats", queue.url)
        assert (done.returncode, done.stdout) == (0, printed)
    submit, escalate = (tmp_path / "calls").read_text().splitlines()
    branch = submit.split()[3]
    assert submit == f"mq submit --branch {branch} --issue gt-1 --no-cleanup --resubmit"
    assert git(queue.origin, "show", f"{branch}:report.py") == MERGED
    assert git(queue.origin, "diff", "easy", f"{branch}-original") == ""
    assert escalate.startswith("escalate Merge request mr-clash needs its agent: clash")


def test_the_asyncapi_file_names_every_schema_and_each_is_valid() -> None:
    payloads = [message["payload"] for message in ASYNCAPI["components"]["messages"].values()]
    named = {(DEPLOY / payload["schema"]["$ref"]).resolve() for payload in payloads}
    assert named == set((ROOT / "schemas").glob("*.schema.json"))
    for file in named:
        jsonschema.Draft7Validator.check_schema(json.loads(file.read_text()))
