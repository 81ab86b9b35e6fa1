"""Takes the place of Gitea's Actions runner: it runs nothing, and reports what it is told to."""

import json
from datetime import UTC, datetime
from urllib.request import ProxyHandler, Request, build_opener

WORKFLOW = """name: CI
on: pull_request
jobs:
  {name}:
    runs-on: here
    steps:
      - run: make test
"""


class ActionsRunner:
    def __init__(self, server, scope):
        self._server, self._identity = server, {}
        token = server.call("POST", f"repos/{scope}/actions/runners/registration-token")["token"]
        runner = self._call("Register", name="tests", token=token, labels=["here"])["runner"]
        self._identity = {"x-runner-uuid": runner["uuid"], "x-runner-token": runner["token"]}

    def finish_job(self, sha, *, passed, log):
        """Those for other commits are cancelled."""
        while True:
            task = self._next_task()
            is_wanted = task["context"]["event"]["pull_request"]["head"]["sha"] == sha
            now = datetime.now(UTC).isoformat()
            rows = [{"time": now, "content": line} for line in log.splitlines() or [""]]
            self._call("UpdateLog", taskId=task["id"], index=0, rows=rows, noMore=True)
            result = ("SUCCESS" if passed else "FAILURE") if is_wanted else "CANCELLED"
            state = {"id": task["id"], "result": f"RESULT_{result}", "stoppedAt": now}
            self._call("UpdateTask", state=state)
            if is_wanted:
                return

    def _next_task(self):
        found = {}
        self._server.wait_until(lambda: found.update(self._call("FetchTask")) or "task" in found)
        return found["task"]

    def _call(self, method, **message):
        url = f"{self._server.url}/api/actions/runner.v1.RunnerService/{method}"
        headers = {"Content-Type": "application/json", **self._identity}
        request = Request(url, json.dumps(message).encode(), headers)
        with build_opener(ProxyHandler({})).open(request) as response:
            return json.load(response)
