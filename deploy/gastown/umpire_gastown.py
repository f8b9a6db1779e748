"""One pass over a Gas Town rig's merge queue. Run it on a timer, in a crew clone of its own.

    python3 umpire_gastown.py RIG [--target main] [--nats URL]

`umpire bridge --gastown` does more: see docs/integrations.md.

Gas Town has no conflict event, so this asks git which open requests conflict. A candidate is
submitted as a new request, and an escalation is raised with `gt escalate`. The workers must know
the repository by the rig's name. It needs `git`, `gt` and `umpire`, and no Python package.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Message = dict[str, Any]

BRANCH_PREFIX = "umpire/"
VERDICT_TIMEOUT_S = 600


def run(*command: str, stdin: str = "", answers: tuple[int, ...] = (0,)) -> str:
    """The output of a command whose exit status is one of `answers`."""
    done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in answers:
        done.check_returncode()
    return done.stdout.strip()


def fields_of(request: Message) -> dict[str, str]:
    """The `key: value` lines of a request's description. Gas Town writes `null` for no value."""
    pairs = (line.partition(":") for line in request.get("description", "").splitlines())
    fields = {key.strip().lower().replace("-", "_"): value.strip() for key, _, value in pairs}
    return {key: value for key, value in fields.items() if value not in ("", "null")}


def tip(branch: str) -> str:
    return run("git", "rev-parse", "--verify", f"refs/remotes/origin/{branch}^{{commit}}")


def conflicts(target: str, source: str) -> bool:
    merge = ["git", "merge-tree", "--write-tree", target, source]
    done = subprocess.run(merge, stdout=subprocess.DEVNULL, check=False)
    if done.returncode != 1:
        done.check_returncode()
    return done.returncode == 1


def fetch() -> None:
    """Every branch with all its history. A crew clone starts with one commit of one branch."""
    is_shallow = run("git", "rev-parse", "--is-shallow-repository") == "true"
    options = ["--quiet", "--prune", *(["--unshallow"] if is_shallow else [])]
    run("git", "fetch", *options, "origin", "+refs/heads/*:refs/remotes/origin/*")


def resubmit(event: Message, commit: str, issue: str, queue: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bundle = str(Path(folder, "candidate.bundle"))
        run("umpire", "explain", event["id"], "--repo", event["repo"], "--bundle", bundle, *queue)
        run("git", "bundle", "unbundle", bundle)
    branch = BRANCH_PREFIX + commit[:12]
    # Gas Town deletes the branch of a request that it supersedes, so the original gets a copy.
    original = f"{event['source']['commit']}:refs/heads/{branch}-original"
    run("git", "push", "--quiet", "origin", f"{commit}:refs/heads/{branch}", original)
    # Some versions of `gt mq submit` record HEAD as the commit. The request that it makes has no
    # `pre_verified` field, whatever the old one had, so the refinery cannot skip its tests.
    run("git", "switch", "--quiet", "--force-create", branch, commit)
    run("gt", "mq", "submit", "--branch", branch, "--issue", issue, "--no-cleanup", "--resubmit")


def escalate(event: Message, escalation: Message) -> None:
    title = f"Merge request {event['mr']} needs its agent: {escalation['cause']}"
    reason = f"--reason={escalation['detail']}\n{escalation['next']}"
    run("gt", "escalate", title, reason, "--source=plugin:umpire", f"--related={event['mr']}")


def handle(request: Message, args: argparse.Namespace) -> None:
    fields = fields_of(request)
    # `gt mq submit` picks the target itself, so requests for any other branch are left alone.
    if fields.get("target") != args.target or fields["branch"].startswith(BRANCH_PREFIX):
        return
    target, source = tip(args.target), tip(fields["branch"])
    # An escalated request stays open while the target moves, and is raised only once.
    handled = f"refs/umpire/handled/{source}"
    if run("git", "for-each-ref", handled) or not conflicts(target, source):
        return
    event: Message = {
        "v": 1,
        "id": f"{request['id']}-{target[:12]}-{source[:12]}",
        "repo": args.rig,
        "mr": request["id"],
        "status": "conflicted",
        "convoy": fields.get("convoy_id"),
        "target": {"commit": target, "branch": args.target},
        "source": {"commit": source, "branch": fields["branch"], "agent": fields.get("worker")},
    }
    queue = ["--nats", args.nats] if args.nats else []
    submit = ["umpire", "submit", "-", "--wait", f"--timeout={VERDICT_TIMEOUT_S}", "--format=json"]
    outcome = json.loads(run(*submit, *queue, stdin=json.dumps(event), answers=(0, 1)))
    if outcome["outcome"] == "candidate":
        # What the agent pushed meanwhile would be deleted with its branch.
        fetch()
        if tip(fields["branch"]) != source:
            return
        resubmit(event, outcome["candidate"]["commit"], fields["source_issue"], queue)
    elif outcome["outcome"] == "escalation":
        escalate(event, outcome["escalation"])
    run("git", "update-ref", handled, source)
    print(f"{request['id']}: {outcome['outcome']}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Put a rig's conflicted requests to Umpire.")
    parser.add_argument("rig")
    parser.add_argument("--target", default="main", help="the rig's default branch")
    parser.add_argument("--nats")
    args = parser.parse_args()

    fetch()
    status = 0
    # An empty queue is printed as `null`.
    for request in json.loads(run("gt", "mq", "list", args.rig, "--json")) or []:
        try:
            handle(request, args)
        except (subprocess.CalledProcessError, KeyError) as error:
            print(f"{request['id']}: left for the next pass: {error!r}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
