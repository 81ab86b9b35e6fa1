"""Works out what keeps Gitea from merging a pull request. Its API gives only the facts."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ingest.transport.json_fields import Json, dig
from model.items.item import MergeBlocker

_CHOICE = re.compile(r"\{([^{}]*)\}")


def blocker_of(item: Json) -> MergeBlocker | None:
    """Find the blocker. `item` is the pull request's issue, with the parts that `Details` adds."""
    if not item["pull"].get("mergeable"):
        return MergeBlocker.CONFLICT
    if any(blocker.get("state") == "open" for blocker in item.get("blockers", ())):
        return MergeBlocker.RULES
    if not (branch := item.get("base_branch")) or not branch.get("protected"):
        return None
    if branch.get("enable_status_check") and not _required_checks_reported(item, branch):
        return MergeBlocker.RULES
    switches = list(_switches_that_would_block(item, branch))
    if not (protection := branch.get("protection")):
        return MergeBlocker.UNKNOWN if switches else None
    return MergeBlocker.RULES if any(map(protection.get, switches)) else None


def _switches_that_would_block(item: Json, branch: Json) -> Iterator[str]:
    """Yield the branch rules that would block if on, which only an administrator can see."""
    official = [
        each for each in item["reviews"] if each.get("official") and not each.get("dismissed")
    ]
    fresh = [each for each in official if each["state"] == "APPROVED" and not each.get("stale")]
    if len(fresh) < (branch.get("required_approvals") or 0):
        yield "ignore_stale_approvals"
    if any(each["state"] == "REQUEST_REVIEW" for each in official):
        yield "block_on_official_review_requests"
    if item["pull"].get("merge_base") != dig(item, "pull", "base", "sha"):
        yield "block_on_outdated_branch"


def _required_checks_reported(item: Json, branch: Json) -> bool:
    reported = [status.get("context") or "" for status in item["statuses"] or ()]
    required = branch.get("status_check_contexts") or ["*"]
    return all(any(_matches(name, pattern) for name in reported) for pattern in required)


def _matches(name: str, pattern: str) -> bool:
    """Match one of Gitea's patterns, which are the shell's with `{a,b}` too."""
    if choice := _CHOICE.search(pattern):
        before, after = pattern[: choice.start()], pattern[choice.end() :]
        return any(_matches(name, before + each + after) for each in choice[1].split(","))
    return name == pattern or fnmatchcase(name, pattern)
