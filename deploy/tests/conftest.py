"""A real queue, a real worker and real repositories for the recipes' tests."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DEADLINE_S = 120

BASE = {"report.py": "import os\n", "retry.py": "ATTEMPTS = 3\n"}
BRANCHES = {
    "easy": {"report.py": "import os\nimport json\n"},
    "clash": {"retry.py": "ATTEMPTS = 1\n"},
    "clean": {"notes.txt": "A note.\n"},
    "main": {"report.py": "import os\nimport csv\n", "retry.py": "ATTEMPTS = 5\n"},
}


@dataclass
class Queue:
    """`origin` is the workers' repository `shop`, and `clone` is a separate clone of it."""

    url: str
    origin: Path
    clone: Path


def git(folder: Path, *args: str) -> str:
    return subprocess.check_output(["git", *args], cwd=folder, text=True).strip()


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + DEADLINE_S
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


@pytest.fixture(autouse=True)
def environment(monkeypatch: pytest.MonkeyPatch) -> None:
    binary = Path(os.environ.get("UMPIRE", ROOT / "target/debug/umpire")).resolve()
    assert binary.is_file(), "run `cargo build` first, or name the binary in UMPIRE"
    monkeypatch.setenv("PATH", os.pathsep.join([str(binary.parent), os.environ["PATH"]]))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def clone(tmp_path: Path) -> Path:
    origin = tmp_path / "origin"
    git(tmp_path, "init", "--quiet", "--initial-branch=base", "origin")
    for branch, files in {"base": BASE, **BRANCHES}.items():
        if branch != "base":
            git(origin, "switch", "--quiet", "--create", branch, "base")
        for name, text in files.items():
            (origin / name).write_text(text)
        git(origin, "add", ".")
        git(origin, "commit", "--quiet", "--message", branch)
    git(tmp_path, "clone", "--quiet", "--no-local", "origin", "clone")
    return tmp_path / "clone"


@pytest.fixture
def queue(tmp_path: Path, clone: Path) -> Iterator[Queue]:
    yield from run_queue(tmp_path, clone)


@pytest.fixture
def strict_queue(tmp_path: Path, clone: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Queue]:
    """With the accounts of nats-accounts.conf. Its address signs in as the merge queue."""
    monkeypatch.setenv("WORKER_PASSWORD", "worker-word")
    monkeypatch.setenv("QUEUE_PASSWORD", "queue-word")
    monkeypatch.setenv("AGENT_PASSWORD", "agent-word")
    monkeypatch.setenv("NATS_USER", "worker")
    monkeypatch.setenv("NATS_PASSWORD", "worker-word")
    monkeypatch.setenv("UMPIRE_NATS__INBOX_PREFIX", "_INBOX_worker")
    for queue in run_queue(tmp_path, clone, f"-c={ROOT}/deploy/nats-accounts.conf"):
        yield replace(queue, url=queue.url.replace("//", "//queue:queue-word@"))


def run_queue(tmp_path: Path, clone: Path, *flags: str) -> Iterator[Queue]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    found = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin")
    server = os.environ.get("NATS_SERVER", found)
    assert server, "install nats-server"
    url, origin = f"nats://127.0.0.1:{port}", tmp_path / "origin"
    serve = ["umpire", "serve", "--nats", url, f"--repo=shop={origin}", "--listen=127.0.0.1:0"]
    commands = {
        "Server is ready": [server, "-js", "-a=127.0.0.1", f"-p={port}", f"-sd={tmp_path}", *flags],
        '"ready"': [*serve, f"--state={tmp_path}"],
    }
    log, processes = tmp_path / "log", []
    try:
        for ready, command in commands.items():
            with log.open("a") as output:
                processes.append(subprocess.Popen(command, stderr=output))
            wait_for_words(log, ready)
        yield Queue(url, origin, clone)
    finally:
        for process in reversed(processes):
            process.terminate()
            process.wait()


def wait_for_words(file: Path, words: str) -> None:
    wait_until(lambda: words in file.read_text())
