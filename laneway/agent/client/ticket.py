"""A ticket as the server last read it. All of its text is untrusted."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from laneway.agent.slugs import key_slug


class ApiModel(BaseModel):
    """Its fields are read from the API's camelCase, and written as snake_case."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True)


class Link(ApiModel):
    title: str = ""
    url: str


class Comment(ApiModel):
    author: str
    body: str
    created_at: str = ""
    outside: bool = False


class File(ApiModel):
    """Once the runner has tried to fetch it, it has a `path` in the run's folder, or an `error`."""

    name: str
    download_path: str = Field(exclude=True)
    mention: str | None = None
    outside: bool = False
    path: str | None = None
    error: str | None = None


class Project(ApiModel):
    name: str
    description: str = ""
    url: str = ""
    labels: list[str] = []
    links: list[Link] = []


class PullRequest(ApiModel):
    url: str
    state: Literal["OPEN", "CLOSED", "MERGED"]
    branch: str
    base: str
    pushed_sha: str


class Feedback(ApiModel):
    """`subject` is a check's name, the branch that it conflicts with, or who wrote it."""

    cause: Literal["COMMENT", "CHECKS_FAILED", "REVIEW", "CONFLICT"]
    is_new: bool = True
    subject: str
    body: str = ""
    path: str | None = None
    line: int | None = None
    url: str = ""
    log: str | None = None


class Ticket(ApiModel):
    id: str
    identifier: str
    tracker: str = "the tracker"
    shares_key: bool = False
    title: str
    title_outside: bool = False
    description: str = ""
    description_outside: bool = False
    url: str = ""
    team_key: str
    former_team_keys: list[str] = []
    state: str = ""
    priority: str = ""
    labels: list[str] = []
    branch_name: str = ""
    assignee_email: str | None = None
    project: Project | None = None
    links: list[Link] = []
    outside_links: list[Link] = []
    comments: list[Comment] = []
    files: list[File] = []
    pull_request: PullRequest | None = None
    feedback: list[Feedback] = []

    @property
    def qualifier(self) -> str:
        """Return what its folders and branch need besides its key, to be its own."""
        return self.tracker if self.shares_key else ""

    @property
    def slug(self) -> str:
        return key_slug(self.identifier, self.qualifier)

    @property
    def member_texts(self) -> list[str]:
        """Return members' texts newest first, so that an answer to "Blocked" overrides the rest."""
        theirs = [
            each.body for each in self.comments if not (each.outside or each.body.startswith("🤖"))
        ]
        return [*reversed(theirs), *([] if self.description_outside else [self.description])]
