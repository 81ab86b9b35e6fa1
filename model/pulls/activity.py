"""Describes a pull request as one live read finds it, with all that was said and checked on it."""

from dataclasses import dataclass
from datetime import datetime

from model.items.item import PullRequestState
from model.items.keys import Handle
from model.tickets.ticket import Actor


@dataclass(frozen=True, slots=True, kw_only=True)
class NewPullRequest:
    """`branch` is in the repository itself. `title` is plain text, and `body` Markdown."""

    branch: str
    base: str
    title: str
    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenedPullRequest:
    """`handle` has the key and the scope's id. A provider id, if it has one, is the mirror's."""

    handle: Handle
    url: str
    state: PullRequestState
    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class FailedCheck:
    """Its latest run on the head has failed, and is not one that is allowed to.

    `name` is unique among the head's checks, and stays the same when a check is run again.
    `log_source` tells the provider's reader where the log is, if the provider has it.
    """

    name: str
    summary: str = ""
    url: str = ""
    log_source: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PullComment:
    """`id` is unique among all comments and reviews of the pull request."""

    id: str
    author: Actor
    body: str
    created_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeRequest:
    """This review asks for changes. Nobody has dismissed it, and its author has not approved since.

    `commit` is the head that was reviewed, where the provider says.
    """

    review: PullComment
    commit: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Thread:
    """This conversation is not resolved. It is outdated once a push has changed its lines."""

    path: str | None
    line: int | None
    outdated: bool
    comments: tuple[PullComment, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class PullActivity:
    """It has no trace of a review that is not submitted, or of an internal or system note.

    `comments` are the conversation's, and the texts of reviews that ask for no changes. Every list
    is oldest first. Of a pull request that is not open, only the first four fields are read.
    """

    state: PullRequestState
    url: str
    head_sha: str
    base_ref: str
    # A provider gives the base's tip if, after that moves, it may report a conflict for a while.
    base_sha: str | None = None
    # This is None while the provider has yet to work it out for this head.
    conflicting: bool | None = None
    failed_checks: tuple[FailedCheck, ...] = ()
    change_requests: tuple[ChangeRequest, ...] = ()
    threads: tuple[Thread, ...] = ()
    comments: tuple[PullComment, ...] = ()
