"""An organisation of a real Gitea to which an agent's runner pushes, with Actions as its CI."""

from base64 import b64decode, b64encode
from contextlib import suppress
from urllib.parse import quote

from aiohttp import web
from yarl import URL

from fixtures.code_host import CodeHostSimulator
from tests.gitea.actions import WORKFLOW, ActionsRunner
from tests.gitea.server import Refusal
from tests.gitea.tracker import GiteaTracker


class GiteaCodeHost(GiteaTracker, CodeHostSimulator):
    def __init__(self, server, owner=None):
        super().__init__(server, owner)
        self.git_password, self._runners = server.pushing_token, {}

    def environment(self):
        return super().environment() | {"GITEA_TOKEN": self.server.publishing_token}

    def add_code(self, scope, files):
        self.commit_files(scope, "main", files)
        self._with_commits.add(self._repository_id(scope))

    def use_actions(self, scope, job, *, as_owner=True):
        if as_owner:
            [owners] = [
                x for x in self.call("GET", f"orgs/{self.owner}/teams") if x["name"] == "Owners"
            ]
            self.call("PUT", f"teams/{owners['id']}/members/laneway")
        self.commit_files(scope, "main", {".gitea/workflows/ci.yml": WORKFLOW.format(name=job)})
        self._runners[scope] = ActionsRunner(self.server, scope)

    def commit_files(self, scope, branch, files):
        for path, text in files.items():
            change = {"content": b64encode(text.encode()).decode(), "branch": branch}
            route = f"repos/{scope}/contents/{path}"
            if branch != "main" and not self.head_of(scope, branch):
                self.call("POST", f"repos/{scope}/branches", {"new_branch_name": branch})
            if found := self._file(scope, branch, path):
                self.call("PUT", route, change | {"sha": found["sha"]}, person="dana")
            else:
                self.call("POST", route, change, person="dana")

    def file_at(self, scope, branch, path):
        found = self._file(scope, branch, path)
        return b64decode(found["content"]).decode() if found else None

    def head_of(self, scope, branch):
        with suppress(Refusal):
            return self.server.call("GET", f"repos/{scope}/branches/{branch}")["commit"]["id"]

    def follow_branches(self, scope):
        """Gitea does that itself."""

    def set_public(self, scope, public):
        self.edit_scope(scope, private=not public)

    def pulls_from(self, scope, branch):
        statement = "SELECT issue_id FROM pull_request WHERE base_repo_id = ? AND head_branch = ?"
        found = self.server.sql(f"{statement} ORDER BY id", self._repository_id(scope), branch)
        return [str(id) for [id] in found]

    def text_of(self, id):
        return tuple(self.server.sql("SELECT name, content FROM issue WHERE id = ?", id)[0])

    def finish_check(self, id, name, *, passed, log=""):
        """Without Actions it is another CI's status, which has no log."""
        scope, pull = self._row(id)["scope"], self.call("GET", self._route(id, "pulls"))
        sha = self.head_of(scope, pull["head"]["ref"])
        if scope in self._runners:
            self._runners[scope].finish_job(sha, passed=passed, log=log)
            self._unheard = True
        else:
            state = "success" if passed else "failure"
            status = {"state": state, "context": name, "description": log[-200:]}
            self.call("POST", f"repos/{scope}/statuses/{sha}", status)

    def request_changes(self, id, body):
        self._review(id, event="REQUEST_CHANGES", body=body)

    def comment_on_line(self, id, path, line, body):
        comment = {"path": path, "new_position": line, "body": body}
        self._review(id, event="COMMENT", comments=[comment])

    def resolve_threads(self, id):
        self.set_unresolved_threads(id, 0)

    def _review(self, id, **review):
        self.call("POST", f"{self._route(id, 'pulls')}/reviews", review, person=self.acting)

    def _file(self, scope, branch, path):
        with suppress(Refusal):
            return self.server.call("GET", f"repos/{scope}/contents/{path}?ref={quote(branch)}")

    async def _handle(self, request):
        """Git's own requests pass too, so that the reply to a push can be lost."""
        if ".git/" not in request.path:
            return await super()._handle(request)
        names = ("Authorization", "Content-Type", "Git-Protocol")
        sent = {name: request.headers[name] for name in names if name in request.headers}
        url, body = (
            URL(self.server.url + request.raw_path, encoded=True),
            await request.content.read(),
        )
        async with self._upstream.request(request.method, url, headers=sent, data=body) as reply:
            names = ("Content-Type", "WWW-Authenticate")
            headers = {name: reply.headers[name] for name in names if name in reply.headers}
            response = web.Response(status=reply.status, body=await reply.read(), headers=headers)
        if request.path.endswith("/git-receive-pack") and reply.status == 200:
            self._unheard = True
            self.after_write(request)
        return response
