"""Sorts a merge request's discussions into comments, threads and requests for changes.

GitLab's API has no reviews. A request for changes is a reviewer's state and a system note, and its
summary is an ordinary comment that was posted just before that note.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from ingest.providers.gitlab.tickets.activity import NoteEdit, comment_of, in_order, is_comment
from ingest.providers.gitlab.tickets.users import Actors
from ingest.transport.json_fields import Json, dig, number_at, objects, required_moment, text_at
from model.pulls.activity import ChangeRequest, PullComment, Thread

_SUMMARY_WITHIN = timedelta(seconds=10)
# These are the texts of system notes. One in another language is passed over.
_REQUESTED = "requested changes"
_APPROVED = "approved this merge request"
_REMOVED = "removed review request for "
_OUTDATED = ("changed this line in", "changed this file in")
_USERNAME = re.compile(r"@([\w.-]+)")


@dataclass(frozen=True, slots=True)
class _Request:
    """`note` is the system note, or stands in for it."""

    note: Json
    summary: Json | None = None


class Conversation:
    def __init__(self, discussions: Sequence[Json], reviewers: Sequence[Json]) -> None:
        self._threads: list[list[Json]] = []
        loose: list[Json] = []
        for notes in (objects(each.get("notes")) for each in discussions):
            if not any(note.get("resolvable") for note in notes):
                loose += notes
            elif any(_is_unresolved(note) for note in notes if is_comment(note)):
                self._threads.append(sorted(notes, key=in_order))
        self._threads.sort(key=lambda notes: in_order(notes[0]))
        loose.sort(key=in_order)
        requests = list(_requests_in(loose))
        # The summary of a request that no longer stands must not come back as a new comment.
        summaries = {each.summary["id"] for each in requests if each.summary}
        self._comments = [it for it in loose if is_comment(it) and it["id"] not in summaries]
        self._requests = _standing(requests, loose, reviewers)

    @property
    def notes(self) -> list[Json]:
        """Return the notes whose authors and editors have to be known."""
        in_threads = (note for notes in self._threads for note in notes if is_comment(note))
        return [*self._comments, *in_threads, *(it.summary or it.note for it in self._requests)]

    def comments(self, edits: Mapping[str, NoteEdit], actors: Actors) -> tuple[PullComment, ...]:
        return tuple(_comment(note, edits, actors) for note in self._comments)

    def threads(self, edits: Mapping[str, NoteEdit], actors: Actors) -> tuple[Thread, ...]:
        return tuple(_thread(notes, edits, actors) for notes in self._threads)

    def change_requests(
        self, edits: Mapping[str, NoteEdit], actors: Actors
    ) -> tuple[ChangeRequest, ...]:
        """Use the system note's id, which stays if the summary is deleted."""
        reviews = (
            replace(
                _comment(each.summary or each.note | {"body": ""}, edits, actors),
                id=str(each.note["id"]),
                created_at=required_moment(each.note, "created_at"),
            )
            for each in self._requests
        )
        ordered = sorted(reviews, key=lambda review: review.created_at)
        return tuple(ChangeRequest(review=review, commit=None) for review in ordered)


def _requests_in(notes: Sequence[Json]) -> Iterator[_Request]:
    last_comments: dict[str | None, Json] = {}
    for note in notes:
        if is_comment(note):
            last_comments[_author_id(note)] = note
        elif _system_text(note) == _REQUESTED:
            last = last_comments.pop(_author_id(note), None)
            is_summary = last and in_order(note)[0] - in_order(last)[0] <= _SUMMARY_WITHIN
            yield _Request(note, last if is_summary else None)


def _standing(
    requests: Sequence[_Request], notes: Sequence[Json], reviewers: Sequence[Json]
) -> list[_Request]:
    """The state alone would not do: a draft comment resets it, and only reviewers have one."""
    latest = {_author_id(each.note): each for each in requests}
    standing = {
        id: each for id, each in latest.items() if not any(_ends(it, each.note) for it in notes)
    }
    for reviewer in reviewers:
        id = text_at(reviewer, "user", "id")
        if reviewer.get("state") == "approved":
            standing.pop(id, None)
        elif reviewer.get("state") == "requested_changes":
            standing[id] = latest.get(id) or _Request(_stand_in(reviewer))
    return list(standing.values())


def _stand_in(reviewer: Json) -> Json:
    """Make up the note where a server left none. The time is when the reviewer was added."""
    added_at = required_moment(reviewer, "created_at")
    return {
        "id": f"reviewer-{reviewer['user']['id']}-{added_at.timestamp():.0f}",
        "author": reviewer["user"],
        "created_at": reviewer["created_at"],
    }


def _ends(note: Json, request: Json) -> bool:
    if not (text := _system_text(note)) or in_order(note) <= in_order(request):
        return False
    if text == _APPROVED:
        return _author_id(note) == _author_id(request)
    return dig(request, "author", "username") in _USERNAME.findall(text.partition(_REMOVED)[2])


def _thread(notes: Sequence[Json], edits: Mapping[str, NoteEdit], actors: Actors) -> Thread:
    position = notes[0].get("position")
    return Thread(
        path=text_at(position, "new_path") or text_at(position, "old_path"),
        line=number_at(position, "new_line") or number_at(position, "old_line"),
        outdated=any(_system_text(note).startswith(_OUTDATED) for note in notes),
        comments=tuple(_comment(note, edits, actors) for note in notes if is_comment(note)),
    )


def _comment(note: Json, edits: Mapping[str, NoteEdit], actors: Actors) -> PullComment:
    comment = comment_of(note, edits, actors)
    return PullComment(
        id=comment.info.id,
        author=comment.info.author,
        body=comment.body,
        created_at=required_moment(note, "created_at"),
    )


def _is_unresolved(note: Json) -> bool:
    return bool(note.get("resolvable")) and not note.get("resolved")


def _system_text(note: Json) -> str:
    return (text_at(note, "body") or "") if note.get("system") else ""


def _author_id(note: Json) -> str | None:
    return text_at(note, "author", "id")
