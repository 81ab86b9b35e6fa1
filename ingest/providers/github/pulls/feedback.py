"""Translates what people have said on a pull request: its comments, reviews and threads."""

from collections.abc import Iterable

from ingest.providers.github.people import login_of
from ingest.providers.github.tickets.activity import People
from ingest.transport.json_fields import Json, moment, nodes, required_moment, text_at
from model.pulls.activity import ChangeRequest, PullComment, Thread


def open_threads(pull: Json) -> list[Json]:
    return [each for each in nodes(pull, "reviewThreads") if not each["isResolved"]]


def texts_in(pull: Json) -> list[Json]:
    """Return every comment and review that counts, and so whose authors must be judged."""
    replies = [each for thread in open_threads(pull) for each in _shown(thread, "comments")]
    return [*_remarks(pull), *_standing_requests(pull), *replies]


def comments_of(pull: Json, people: People) -> tuple[PullComment, ...]:
    return _oldest_first(_remarks(pull), people)


def change_requests_of(pull: Json, people: People) -> tuple[ChangeRequest, ...]:
    return tuple(
        ChangeRequest(review=_comment(each, people), commit=text_at(each, "commit", "oid"))
        for each in _standing_requests(pull)
    )


def threads_of(pull: Json, people: People) -> tuple[Thread, ...]:
    threads = [
        Thread(
            path=each["path"],
            # An outdated thread has no line in the present diff.
            line=each["line"] or each["originalLine"],
            outdated=each["isOutdated"],
            comments=comments,
        )
        for each in open_threads(pull)
        if (comments := _oldest_first(_shown(each, "comments"), people))
    ]
    return tuple(sorted(threads, key=lambda thread: thread.comments[0].created_at))


def _shown(holder: Json, name: str) -> list[Json]:
    """GitHub shows the credential's own user what they have drafted and not yet submitted."""
    texts = nodes(holder, name)
    return [each for each in texts if not each["isMinimized"] and each.get("state") != "PENDING"]


def _remarks(pull: Json) -> list[Json]:
    """A comment on a line comes with a review of its own, which has no text."""
    reviews = [each for each in _shown(pull, "reviews") if each["body"].strip()]
    return [
        *_shown(pull, "comments"),
        *(each for each in reviews if each["state"] in ("APPROVED", "COMMENTED")),
    ]


def _standing_requests(pull: Json) -> list[Json]:
    """A dismissed review clears its author's earlier ones, since it may have been an approval."""
    standing: list[Json] = []
    for review in sorted(nodes(pull, "reviews"), key=lambda each: each["submittedAt"] or ""):
        if review["state"] == "CHANGES_REQUESTED" and not review["isMinimized"]:
            standing.append(review)
        elif review["state"] in ("APPROVED", "DISMISSED"):
            reviewer = login_of(review["author"])
            standing = [each for each in standing if login_of(each["author"]) != reviewer]
    return standing


def _oldest_first(texts: Iterable[Json], people: People) -> tuple[PullComment, ...]:
    comments = (_comment(each, people) for each in texts)
    return tuple(sorted(comments, key=lambda comment: comment.created_at))


def _comment(text: Json, people: People) -> PullComment:
    """A review and its comments are created as drafts, long before anyone else sees them."""
    shown_at = moment(text.get("submittedAt") or text.get("publishedAt"))
    return PullComment(
        id=text["id"],
        author=people.author(text),
        body=text["body"],
        created_at=shown_at or required_moment(text, "createdAt"),
    )
