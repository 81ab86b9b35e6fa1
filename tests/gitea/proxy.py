"""What stands between Laneway and a real Gitea, both ways, so that a test can spoil it."""

import math
import re
import secrets
import threading
import time
from abc import ABC
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import aiohttp
from aiohttp import web
from yarl import URL

from fixtures.simulator import Call, Outgoing, Simulator
from ingest.providers.gitea.webhook import EVENTS

_PASSED_BACK = ("Content-Type", "Link", "Location", "X-Total-Count")
_READ = re.compile(r"/issues/\d+$")


class GiteaProxy(Simulator, ABC):
    """One organisation of a shared server, with a simulator's faults and none of its answers.

    Gitea's deliveries are caught as it sends them, and wait in `outbox`.
    """

    name = "gitea"
    # While this is set, Gitea seems not to have finished its search for conflicts.
    is_searching = False

    def __init__(self, server, owner=None):
        self.server = server
        self.owner = owner or f"org{secrets.token_hex(4)}"
        self._hook = None
        self._caught, self._taken = [], 0
        self._throttled_until = 0.0
        self._unheard = False
        super().__init__()

    async def start(self, port=0):
        self._receiver = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Receiver, self._caught))
        threading.Thread(target=self._receiver.serve_forever, args=[0.05], daemon=True).start()
        self._upstream = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        self.server.call("POST", "orgs", {"username": self.owner})
        self._add_hook()
        return await super().start(port)

    async def stop(self):
        await super().stop()
        await self._upstream.close()
        self._receiver.shutdown()
        self._receiver.server_close()

    def routes(self):
        return [web.route("*", "/{path:.*}", self._handle)]

    def environment(self):
        return {
            "GITEA_TOKEN": self.server.token,
            "GITEA_WEBHOOK_SECRET": self.webhook_secret,
            "LANEWAY_GITEA_URL": self.url,
        }

    def throttle(self, seconds):
        self._throttled_until = time.monotonic() + seconds

    def call(self, *arguments, **options):
        """Straight to Gitea, past the faults."""
        self._unheard = True
        return self.server.call(*arguments, **options)

    def add_hook(self, url, **settings):
        config = {"url": url, "content_type": "json", "secret": self.webhook_secret}
        hook = {"type": "gitea", "active": True, "config": config, "events": list(EVENTS)}
        return self.server.call("POST", f"orgs/{self.owner}/hooks", hook | settings)["id"]

    @property
    def outbox(self):
        self._catch_up()
        return self._outbox

    def _catch_up(self):
        if self._unheard:
            [[made]] = self.server.sql(
                "SELECT count(*) FROM hook_task WHERE hook_id = ?", self._hook
            )
            self.server.wait_until(lambda: len(self._caught) >= made)
            self._outbox += self._caught[self._taken : made]
            self._taken, self._unheard = made, False

    @outbox.setter
    def outbox(self, deliveries):
        self._outbox = deliveries

    @property
    def webhook_secret(self):
        return self._secret

    @webhook_secret.setter
    def webhook_secret(self, secret):
        self._secret = secret
        if self._hook:
            self._catch_up()
            self.server.call("DELETE", f"orgs/{self.owner}/hooks/{self._hook}")
            self._add_hook()

    @property
    def skew(self):
        return self._skew

    @skew.setter
    def skew(self, skew):
        self._skew = skew
        if self._hook:
            self.set_clock(skew)

    def set_clock(self, skew):
        seconds = str(math.floor(skew.total_seconds()))
        self.server.call("PATCH", f"orgs/{self.owner}", {"description": seconds})

    def _add_hook(self):
        self._caught.clear()
        self._taken = 0
        self._hook = self.add_hook(f"http://127.0.0.1:{self._receiver.server_port}/")

    async def _handle(self, request):
        path = request.path.removeprefix("/api/v1/")
        is_listing = path.endswith(("/issues", "/issues/search"))
        purpose = "listing" if is_listing else "read" if _READ.search(path) else "other"
        return await self.serve(Call(purpose, path), partial(self._forward, request))

    async def _forward(self, request):
        if (wait := self._throttled_until - time.monotonic()) > 0:
            return web.Response(status=429, headers={"Retry-After": str(math.ceil(wait))})
        url = URL(self.server.url + request.raw_path, encoded=True)
        if self.page_cap and "limit" in url.query:
            # As MAX_RESPONSE_ITEMS does.
            url = url.update_query(limit=min(int(url.query["limit"]), self.page_cap))
        given = f"token {'0' * 40}" if self.credential_expired else request.headers["Authorization"]
        sent = {"Authorization": given, "Content-Type": request.content_type}
        async with self._upstream.request(
            request.method,
            url,
            headers=sent,
            data=await request.read() or None,
            allow_redirects=False,
        ) as reply:
            headers = {name: reply.headers[name] for name in _PASSED_BACK if name in reply.headers}
            body = await reply.read()
        if self.is_searching:
            body = body.replace(b'"mergeable":true', b'"mergeable":false')
        return web.Response(status=reply.status, body=body, headers=headers)


class _Receiver(BaseHTTPRequestHandler):
    """In a thread, since the test's event loop is blocked while it waits for Gitea."""

    def __init__(self, caught, *arguments):
        self._caught = caught
        super().__init__(*arguments)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        kept = {n: v for n, v in self.headers.items() if n.startswith(("X-", "Content-Type"))}
        self._caught.append(Outgoing(kept, body))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass
