"""Random changes of every kind, at Linear, at GitHub and on the board, among linked items."""

from datetime import timedelta
from itertools import count

from tests.ingest.pipeline.links.steps import edit_link
from tests.model.services.teams.steps import edit, import_teams

PROGRESS = ["backlog", "todo", "started", "done"]
MOVE = "mutation($ref: String!, $to: IssueState!) { setIssueState(ref: $ref, state: $to) { id } }"


class RandomChanges:
    """The first issue and the first two pull requests are never deleted, and stay linked.

    The first pull request stays open, and the second is closed unmerged.
    """

    def __init__(self, rig, random):
        self._rig, self._random, self._numbers = rig, random, count()
        self._linear, self._github = rig.simulators
        self._issues, self._forge_issues, self._pulls, self._open = [], [], [], []

    @classmethod
    async def begin(cls, rig, random):
        self, (linear, github) = cls(rig, random), rig.simulators
        self._issues = [linear.create_issue("RIG", progress="started") for _ in range(3)]
        for _ in range(2):
            self._pulls.append(github.open_pull("acme/web", branch="rig-1", title=self._title()))
        github.close_pull(self._pulls[1], merged=False)
        self._forge_issues = [github.create_issue("acme/api") for _ in range(2)]
        for _ in range(3):
            self._open_pull()
        await rig.sync()
        self._teams = await import_teams(rig)
        return self

    async def each_kind(self, most=None):
        """Make one change of each kind, in random order, and yield its name once it is read."""
        kinds = [
            *(self._create_issue, self.retitle_issues, self._progress_issues, self._label_issue),
            *(self._relate_issues, self._move_issue, self._archive_issue, self._delete_issue),
            *(self._open_pull, self._retitle_pulls, self._relink_pull, self._draft_pulls),
            *(self._review_pull, self._merge_pull, self._close_pull, self._rename_repository),
            *(self._move_locally, self._link_and_unlink, self._link_and_unlink),
            *(self._adopt_issues, self._adopt_issues, self._request_reviews),
            *(self._rename_team, self._toggle_scope, self._toggle_scope),
        ]
        self._linked, self._is_enabled = None, True
        for kind in self._random.sample(kinds, most or len(kinds)):
            if waiting := kind():
                await waiting
            await self._rig.deliver()
            yield kind.__name__

    def _pick(self, among):
        return self._random.choice(among)

    def _title(self):
        return f"{self._pick(['red', 'green'])} {next(self._numbers)}"

    def _links(self):
        keys = [*map(self._linear.key_of, self._issues), "RIG-4"]
        keys += map(self._github.key_of, [*self._forge_issues, *self._pulls])
        words = ["Fixes", "Fixes", "Part of", "Blocked by"]
        closed = self._github.key_of(self._forge_issues[0])
        others = (f"{self._pick(words)} {self._pick(keys)}" for _ in range(3))
        return "\n".join([f"Fixes {closed}", *others])

    def _create_issue(self):
        self._issues.append(self._linear.create_issue("RIG", title=self._title()))

    def retitle_issues(self):
        for issue in (self._issues[0], self._pick(self._issues)):
            self._linear.edit_issue(issue, title=self._title())

    def _progress_issues(self):
        for issue in (self._issues[0], self._pick(self._issues)):
            self._linear.edit_issue(issue, progress=self._pick(PROGRESS))
        self._github.edit_issue(self._forge_issues[1], progress="done")

    def _label_issue(self):
        self._linear.edit_issue(self._pick(self._issues), labels=["Bug"], assignee="dana")

    def _relate_issues(self):
        one, other = self._random.sample(self._issues, 2)
        self._linear.relate(one, "blocks", other)

    def _adopt_issues(self):
        parent, *others = self._issues
        day = timedelta(days=1)
        cycle = self._linear.add_cycle("RIG", self._linear.now() - day, self._linear.now() + day)
        for issue in others:
            self._linear.set_parent(issue, self._pick([parent, parent, None]))
            self._linear.set_cycle(issue, self._pick([cycle, None]))

    def _request_reviews(self):
        for pull in (self._pulls[0], *self._open):
            self._github.request_review(pull, self._pick(["omar", "kim"]))

    def _move_issue(self):
        self._linear.move_issue(self._pick(self._issues), "OPS")

    def _archive_issue(self):
        self._linear.archive(self._pick(self._issues[1:]))

    def _delete_issue(self):
        self._linear.delete_issue(self._issues.pop(self._random.randrange(1, len(self._issues))))

    def _open_pull(self):
        pull = self._github.open_pull("acme/api", title=self._title(), body=self._links())
        self._pulls.append(pull)
        self._open.append(pull)

    def _retitle_pulls(self):
        for pull in (self._pulls[1], self._pick(self._pulls)):
            self._github.edit_pull(pull, title=self._title(), assignee=self._pick([None, "omar"]))

    def _relink_pull(self):
        self._github.edit_pull(self._pick(self._pulls), body=self._links())

    def _draft_pulls(self):
        for pull in self._open:
            self._github.edit_pull(pull, draft=True)

    def _review_pull(self):
        self._github.review(self._pulls[0], "omar", "approved")
        self._github.set_checks(self._pick(self._open), self._pick(["success", "failure"]))

    def _merge_pull(self):
        self._github.close_pull(self._open.pop(0), merged=True)

    def _close_pull(self):
        self._github.close_pull(self._open.pop(0), merged=False)

    async def _rename_repository(self):
        self._github.rename_scope("acme/web", "acme/shop")
        await self._rig.sync()

    async def _move_locally(self):
        key = self._linear.key_of(self._issues[0])
        await self._rig.query(MOVE, ref=key, to=self._pick(["BLOCKED", "ARCHIVED"]))

    async def _link_and_unlink(self):
        verb = "unlink" if self._linked else "link"
        self._linked = self._linked or self._github.key_of(self._pick(self._forge_issues))
        pull = self._github.key_of(self._pulls[0])
        assert await edit_link(self._rig, verb, self._linked, pull) == []

    async def _rename_team(self):
        await edit(self._rig, "editTeam", team=self._teams["RIG"], name=self._title())

    async def _toggle_scope(self):
        self._is_enabled = not self._is_enabled
        await self._rig.connectors[1].scopes.set_enabled("acme/api", enabled=self._is_enabled)
        await self._rig.sync()
