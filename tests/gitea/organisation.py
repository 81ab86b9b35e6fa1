"""What people do in an organisation of a real Gitea, through its API."""

import itertools
import time
from base64 import b64encode
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from fixtures.forge import ForgeSimulator
from tests.gitea.proxy import GiteaProxy
from tests.gitea.server import READERS, WRITERS, Refusal
from tests.gitea.truth import truth_of

_UNITS = ["repo.code", "repo.issues", "repo.pulls"]
_PROGRESS_LABELS = {"started": "in progress", "cancelled": "wontfix"}
_EVENTS = {
    "approved": "APPROVED",
    "changes_requested": "REQUEST_CHANGES",
    "commented": "COMMENT",
    "pending": "PENDING",
}
_DRAFT = "WIP: "
_BLOCKED_BY_DEPENDENCIES = 412
_STUCK_SECONDS = 10
_CHECKING = 1


class GiteaOrganisation(GiteaProxy, ForgeSimulator):
    """It has a simulator's interface, so that the shared tests run against the real server."""

    moves_issues = reads_in_bulk = renames_branches = False

    def __init__(self, server, owner=None):
        super().__init__(server, owner)
        self.scope_names = tuple(f"{self.owner}/{name}" for name in ("shop", "api", "docs"))
        self._numbers = itertools.count(1)
        self._labels, self._with_commits, self._forks = {}, set(), {}
        self._milestones = {}

    async def start(self, port=0):
        await super().start(port)
        self.writers = self.add_team("writers", "write", WRITERS, includes_all_repositories=True)
        self.readers = self.add_team("readers", "read", READERS, includes_all_repositories=True)
        return self

    def add_team(self, name, permission, members, **more):
        wanted = {"name": name, "permission": permission, "units": _UNITS} | more
        id = self.call("POST", f"orgs/{self.owner}/teams", wanted)["id"]
        for member in members:
            self.call("PUT", f"teams/{id}/members/{member}")
        return id

    def add_scope(self, scope):
        self.call("POST", f"orgs/{self.owner}/repos", {"name": _name(scope), "private": True})

    def edit_scope(self, scope, **settings):
        self.call("PATCH", f"repos/{scope}", settings)

    def rename_scope(self, scope, name):
        self.edit_scope(scope, name=_name(name))

    def set_archived_scope(self, scope, archived):
        self.edit_scope(scope, archived=archived)

    def remove_scope(self, scope):
        self.call("DELETE", f"repos/{scope}")

    def protect(self, scope, **rules):
        self.call("POST", f"repos/{scope}/branch_protections", {"rule_name": "main"} | rules)

    def require_check(self, scope, name):
        self.protect(scope, enable_status_check=True, status_check_contexts=[name])

    def rename_label(self, scope, old, new):
        if id := self._labels.pop((self._repository_id(scope), old), None):
            self.call("PATCH", f"repos/{scope}/labels/{id}", {"name": new})

    def set_milestone(self, id, title, *, due=None):
        scope = self._row(id)["scope"]
        if title and (scope, title) not in self._milestones:
            made = self.call("POST", f"repos/{scope}/milestones", {"title": title} | _due_on(due))
            self._milestones[scope, title] = made["id"]
        self.call("PATCH", self._route(id), {"milestone": self._milestones.get((scope, title), 0)})

    def edit_milestone(self, scope, name, **fields):
        title = fields.get("title", name)
        id = self._milestones[scope, title] = self._milestones.pop((scope, name))
        wanted = {"title": title} | _due_on(fields.get("due"))
        if "closed" in fields:
            wanted["state"] = "closed" if fields["closed"] else "open"
        self.call("PATCH", f"repos/{scope}/milestones/{id}", wanted)

    def set_due_date(self, id, due):
        wanted = {"due_date": f"{due}T12:00:00Z"} if due else {"unset_due_date": True}
        self.call("PATCH", self._route(id), wanted)

    def create_issue(self, scope, **fields):
        labels = self._label_ids(scope, _with_progress(fields.get("labels", ()), fields))
        closed = fields.get("progress") in ("done", "cancelled")
        wanted = {"title": "Untitled", "labels": labels, "closed": closed} | _plain(fields)
        with self._at(fields.get("at")):
            return str(self.call("POST", f"repos/{scope}/issues", wanted, person="dana")["id"])

    def edit_issue(self, id, **fields):
        if plain := _plain(fields):
            self.call("PATCH", self._route(id), plain)
        if fields.keys() & {"labels", "progress"}:
            labels = _with_progress(fields.get("labels", self._labels_on(id)), fields)
            ids = self._label_ids(self._row(id)["scope"], labels)
            self.call("PUT", f"{self._route(id)}/labels", {"labels": ids})
        if progress := fields.get("progress"):
            self._set_state(id, "closed" if progress in ("done", "cancelled") else "open")

    def move_issue(self, id, scope):
        raise NotImplementedError("Gitea cannot move an issue")

    def delete_issue(self, id):
        self.call("DELETE", self._route(id))

    def comment(self, id, author, body):
        self.call("POST", f"{self._route(id)}/comments", {"body": body}, person=author)

    def block(self, id, by, method="POST"):
        blocker = self._row(by)
        owner, name = blocker["scope"].split("/")
        wanted = {"owner": owner, "repo": name, "index": blocker["number"]}
        self.call(method, f"{self._route(id)}/dependencies", wanted)

    def unblock(self, id, by):
        self.block(id, by, "DELETE")

    def open_pull(self, scope, *, fork=False, **fields):
        """Each has a branch of its own, so a number is added to the name."""
        if (repository := self._repository_id(scope)) not in self._with_commits:
            self._commit(scope, "README.md")
            self._with_commits.add(repository)
        number = next(self._numbers)
        branch = f"{fields.get('branch', 'patch')}{number}"
        head = self._fork_of(scope) if fork else scope
        self._commit(head, f"{number}.txt", new_branch=branch)
        wanted = {"head": f"dana:{branch}" if fork else branch, "base": "main"}
        wanted |= _plain(fields) | {"title": _title(fields.get("title", "Untitled"), fields)}
        with self._at(fields.get("at")):
            author = fields.get("author", "dana")
            number = self.call("POST", f"repos/{scope}/pulls", wanted, person=author)["number"]
        return str(self.call("GET", f"repos/{scope}/issues/{number}")["id"])

    def edit_pull(self, id, **fields):
        was = self._row(id)["title"]
        title = fields.get("title", was.removeprefix(_DRAFT))
        title = _title(title, {"draft": was.startswith(_DRAFT)} | fields)
        self.call("PATCH", self._route(id, "pulls"), _plain(fields) | {"title": title})

    def request_review(self, id, reviewer):
        self.call(
            "POST", f"{self._route(id, 'pulls')}/requested_reviewers", {"reviewers": [reviewer]}
        )

    def remove_reviewer(self, id, reviewer):
        route = f"{self._route(id, 'pulls')}/requested_reviewers"
        self.call("DELETE", route, {"reviewers": [reviewer]})

    def review(self, id, reviewer, verdict, comments=()):
        wanted = {"event": _EVENTS[verdict], "body": "Had a look", "comments": comments}
        return self.call("POST", f"{self._route(id, 'pulls')}/reviews", wanted, person=reviewer)[
            "id"
        ]

    def dismiss_review(self, id, review):
        route = f"{self._route(id, 'pulls')}/reviews/{review}/dismissals"
        self.call("POST", route, {"message": "Out of date"})

    def set_checks(self, id, outcome, context="test"):
        sha = self.call("GET", self._route(id, "pulls"))["head"]["sha"]
        status = {"state": outcome, "context": context}
        self.call("POST", f"repos/{self._row(id)['scope']}/statuses/{sha}", status)

    def set_unresolved_threads(self, id, count):
        unresolved = "SELECT id FROM comment WHERE issue_id = ? AND line AND NOT resolve_doer_id"
        page = f"{self._row(id)['scope']}/issues/resolve_conversation"
        for [comment] in self.server.sql(unresolved, id):
            self.server.submit(
                "dana", page, origin="timeline", action="Resolve", comment_id=comment
            )
        for _ in range(count):
            remark = {"path": self._file_of(id), "new_position": 1, "body": "Is this needed?"}
            self.review(id, "lee", "commented", [remark])

    def push(self, id, to):
        """A new file on its `head` or its `base`."""
        branch = self.call("GET", self._route(id, "pulls"))[to]["ref"]
        self._commit(self._row(id)["scope"], f"pushed{next(self._numbers)}", branch=branch)

    def set_conflict(self, id, conflicting):
        assert conflicting
        self._commit(self._row(id)["scope"], self._file_of(id), "Something else")
        self.server.wait_until(lambda: not self.call("GET", self._route(id, "pulls"))["mergeable"])
        self.settle()

    def close_pull(self, id, *, merged):
        """Gitea merges no draft, so that is closed."""
        if not merged or self._row(id)["title"].startswith(_DRAFT):
            return self._set_state(id, "closed")
        return self.server.wait_until(lambda: self._merge(id))

    def settle(self):
        """Until Gitea has looked for conflicts in every open pull request.

        It looks at one after another, so each has its own patience. A read puts one in line.
        """
        checking = """SELECT issue_id FROM pull_request JOIN issue ON issue.id = issue_id
            JOIN repository ON repository.id = base_repo_id
            WHERE owner_name = ? AND NOT is_closed AND pull_request.status = ?"""

        def waiting():
            return {id for [id] in self.server.sql(checking, self.owner, _CHECKING)}

        def has_gone_on():
            nonlocal asked_at
            if time.monotonic() > asked_at + _STUCK_SECONDS:
                self.server.forget_queued_checks()
                asked_at = ask()
            return waiting() != ids

        def ask():
            self.call("GET", self._route(min(ids), "pulls"))
            return time.monotonic()

        while ids := waiting():
            asked_at = ask()
            self.server.wait_until(has_gone_on)

    def key_of(self, id):
        return "{scope}#{number}".format(**self._row(id))

    def url_of(self, id):
        return self.call("GET", self._route(id))["html_url"]

    def truth(self):
        self.settle()
        return truth_of(self.server, self.owner)

    def _row(self, id):
        statement = """SELECT owner_name || '/' || lower_name AS scope, `index` AS number,
            issue.name AS title FROM issue JOIN repository ON repository.id = repo_id
            WHERE issue.id = ?"""
        return self.server.sql(statement, id)[0]

    def _route(self, id, kind="issues"):
        return "repos/{scope}/{kind}/{number}".format(kind=kind, **self._row(id))

    def _repository_id(self, scope):
        statement = "SELECT id FROM repository WHERE owner_name = ? AND lower_name = ?"
        return self.server.sql(statement, *scope.split("/"))[0][0]

    def _labels_on(self, id):
        statement = (
            "SELECT name FROM label JOIN issue_label ON label_id = label.id WHERE issue_id = ?"
        )
        return [row[0] for row in self.server.sql(statement, id)]

    def _label_ids(self, scope, names):
        keys = [(self._repository_id(scope), name) for name in names]
        for key in set(keys) - self._labels.keys():
            label = {"name": key[1], "color": "#00aabb"}
            self._labels[key] = self.call("POST", f"repos/{scope}/labels", label)["id"]
        return [self._labels[key] for key in keys]

    def _set_state(self, id, state):
        """An issue that waits for an open one stays open."""
        try:
            self.call("PATCH", self._route(id), {"state": state})
        except Refusal as refusal:
            if refusal.status != _BLOCKED_BY_DEPENDENCIES:
                raise

    def _merge(self, id):
        """It is refused while Gitea is still looking for conflicts."""
        try:
            self.call("POST", f"{self._route(id, 'pulls')}/merge", {"Do": "merge"})
        except Refusal as refusal:
            if "try again later" not in str(refusal):
                raise
            self.settle()
            return False
        return True

    def _commit(self, scope, path, text="Some text", **more):
        content = b64encode(f"{text}\n".encode()).decode()
        self.call("POST", f"repos/{scope}/contents/{path}", {"content": content} | more)

    def _fork_of(self, scope):
        if (id := self._repository_id(scope)) not in self._forks:
            fork = self.call("POST", f"repos/{scope}/forks", {"name": f"fork{id}"}, person="dana")
            self._forks[id] = fork["full_name"]
        return self._forks[id]

    def _file_of(self, id):
        return self.call("GET", f"{self._route(id, 'pulls')}/files")[0]["filename"]

    @contextmanager
    def _at(self, time):
        if earlier := time and self.now() - time > timedelta(minutes=1):
            self.set_clock(time - datetime.now(UTC))
        yield
        if earlier:
            self.set_clock(self.skew)


def _name(scope):
    return scope.partition("/")[2]


def _due_on(day):
    return {"due_on": f"{day}T12:00:00Z"} if day else {}


def _plain(fields):
    plain = {name: fields[name] for name in ("title", "body") if name in fields}
    if "assignee" in fields:
        plain["assignees"] = [fields["assignee"]] if fields["assignee"] else []
    return plain


def _with_progress(labels, fields):
    """Gitea has no workflow, so started and cancelled work is labelled."""
    if not (progress := fields.get("progress")):
        return list(labels)
    kept = [label for label in labels if label not in _PROGRESS_LABELS.values()]
    return [*kept, *filter(None, [_PROGRESS_LABELS.get(progress)])]


def _title(title, fields):
    return _DRAFT + title if fields.get("draft") else title
