"""Translates a pull request's statuses, reviews and comments into what an agent is told of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from yarl import URL

from ingest.providers.gitea.pulls.states import is_failure
from ingest.transport.json_fields import Json, objects, required_moment, text_at
from model.pulls.activity import ChangeRequest, FailedCheck, PullComment, Thread
from model.tickets.ticket import Actor

ActorOf = Callable[[Json], Actor]

_VERDICTS = ("APPROVED", "REQUEST_CHANGES")
_ACTIONS_JOB = "/actions/runs/"


def failed_checks(statuses: Sequence[Json], sha: str, pull_url: str) -> Iterator[FailedCheck]:
    """Gitea Actions reports each job as a status whose address is the job's page."""
    for status in filter(is_failure, statuses):
        url = text_at(status, "target_url") or ""
        page = url[url.find(_ACTIONS_JOB) :] if _ACTIONS_JOB in url else None
        yield FailedCheck(
            name=text_at(status, "context") or "default",
            summary=text_at(status, "description") or "",
            url=str(URL(pull_url).join(URL(url))) if url.startswith("/") else url,
            log_source=page and f"{sha} {page}",
        )


def change_requests(reviews: Sequence[Json], actor: ActorOf) -> Iterator[ChangeRequest]:
    verdicts = [each for each in reviews if each["state"] in _VERDICTS]
    approved_at = {text_at(x, "user", "id"): x["id"] for x in verdicts if x["state"] == "APPROVED"}
    for review in verdicts:
        is_later = review["id"] > approved_at.get(text_at(review, "user", "id"), 0)
        if is_later and not review.get("dismissed"):
            yield ChangeRequest(review=_review(review, actor), commit=text_at(review, "commit_id"))


def threads(reviews: Sequence[Json], sha: str, actor: ActorOf) -> Iterator[Thread]:
    """A thread is the comments on one line, whose first names its resolver.

    Gitea does not say when a push has changed that line, so any later push outdates it.
    """
    by_line: dict[tuple[Any, ...], list[Json]] = defaultdict(list)
    for review in reviews:
        for comment in objects(review.get("comments")):
            line = comment.get("path"), comment.get("position"), comment.get("original_position")
            by_line[line].append(comment | {"reviewed": review.get("commit_id")})
    for (path, new_line, old_line), found in by_line.items():
        comments = sorted(found, key=lambda each: each["id"])
        if not comments[0].get("resolver"):
            yield Thread(
                path=path,
                line=new_line or old_line or None,
                outdated=comments[-1]["reviewed"] not in (sha, "", None),
                comments=tuple(_comment(each, actor) for each in comments),
            )


def conversation(
    comments: Sequence[Json], reviews: Sequence[Json], actor: ActorOf
) -> list[PullComment]:
    found = [_comment(each, actor) for each in comments]
    found += [_review(x, actor) for x in reviews if x["state"] in ("APPROVED", "COMMENT")]
    return sorted((each for each in found if each.body), key=lambda each: each.created_at)


def _comment(comment: Json, actor: ActorOf) -> PullComment:
    return PullComment(
        id=str(comment["id"]),
        author=actor(comment),
        body=text_at(comment, "body") or "",
        created_at=required_moment(comment, "created_at"),
    )


def _review(review: Json, actor: ActorOf) -> PullComment:
    as_comment = {"id": f"review-{review['id']}", "created_at": review.get("submitted_at")}
    return _comment(review | as_comment, actor)
