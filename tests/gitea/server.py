"""A real Gitea on loopback: conda-forge's build, on SQLite, in a temporary folder."""

import json
import os
import pwd
import re
import secrets
import sqlite3
import subprocess
import time
from base64 import b64encode
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.conda_programs import conda_program
from tests.process import data_directory, free_port

VERSION = "1.25"
PATIENCE = 120
WRITERS = ("dana", "lee", "noor")
# These two may write too, in an organisation that has agents. The second is Laneway's user there.
AGENT_USERS = ("ryo", "laneway")
# Both may only read. Laneway's token is the mirror's.
READERS = ("mirror", "visitor")
SCOPES = ("read:repository", "read:issue", "read:user", "read:organization")

PASSWORD = "made-up-password"
_SETTINGS = """
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
# The default, an RSA key of 4,096 bits, takes seconds to make.
JWT_SIGNING_ALGORITHM = ES256
[cron.update_checker]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[queue]
TYPE = channel
BATCH_LENGTH = 1
LENGTH = 10000
[indexer]
ISSUE_INDEXER_TYPE = db
[service]
AUTO_WATCH_NEW_REPOS = false
ENABLE_REVERSE_PROXY_AUTHENTICATION_API = true
[log]
LEVEL = Warn
[git.config]
core.hooksPath = {hooks}
"""
# Gitea's own hooks start its large program three times for each push. These leave out the starts
# that do nothing: all three when it only copies a ref, `update` but for a pull request's own ref,
# and `pre-receive` for a commit through the API, which has already checked the branch's rules.
_HOOK = """#!/bin/sh
[ "$GITEA_INTERNAL_PUSH" = true ] && exit
case "{name} $SSH_ORIGINAL_COMMAND $GITEA_PR_ID $1" in
    update*" refs/pull/"*) ;;
    update* | "pre-receive gitea-internal 0 ") exit 0 ;;
esac
exec '{program}' hook --config='{settings}' {name} "$@"
"""
# Gitea's clock cannot be set. So the database moves the times that Gitea stamps on an item, by as
# many seconds as its organisation's description says.
_CLOCK = """
CREATE TRIGGER clock_{name} AFTER {event} ON issue
WHEN abs(NEW.{column} - strftime('%s', 'now')) < 30 BEGIN
    UPDATE issue SET {column} = max({floor}, NEW.{column} + CAST(user.description AS INTEGER))
    FROM user JOIN repository ON owner_id = user.id
    WHERE issue.id = NEW.id AND repository.id = NEW.repo_id AND CAST(user.description AS INTEGER);
END;
"""
# Closing, reopening, labelling and assigning are timed by the same clock as their item.
_TIMELINE_CLOCK = """
CREATE TRIGGER clock_timeline AFTER INSERT ON comment WHEN NEW.type IN (1, 2, 7, 9) BEGIN
    UPDATE comment SET created_unix = NEW.created_unix + CAST(user.description AS INTEGER),
                       updated_unix = NEW.updated_unix + CAST(user.description AS INTEGER)
    FROM user JOIN repository ON owner_id = user.id JOIN issue ON repo_id = repository.id
    WHERE comment.id = NEW.id AND issue.id = NEW.issue_id AND CAST(user.description AS INTEGER);
END;
"""
_STAMPS = (
    ("INSERT", "created_unix", "0"),
    ("INSERT", "updated_unix", "0"),
    ("UPDATE OF updated_unix", "updated_unix", "OLD.updated_unix"),
    ("UPDATE OF closed_unix", "closed_unix", "0"),
)


class Refusal(Exception):
    def __init__(self, status, said):
        super().__init__(f"HTTP {status}: {said}")
        self.status = status


def program():
    return conda_program("gitea", VERSION)


class Gitea:
    """`call` acts as the administrator, or as a person. Every call blocks until it is answered."""

    def __init__(self, directory):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._directory = directory
        self._program = program()
        # Gitea refuses to run as root.
        self._user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())

    def call(self, method, path, body=None, *, person=None, authorization=None, content_type=None):
        # Gitea hashes a token 10,000 times at each request, so the administrator is only named.
        headers = {
            **({"Authorization": authorization} if authorization else {"X-WEBAUTH-USER": "boss"}),
            "Content-Type": content_type or "application/json",
            **({"Sudo": person} if person else {}),
        }
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            sent = body if content_type else body and json.dumps(body)
            connection.request(method, f"/api/v1/{path}", sent, headers)
            response = connection.getresponse()
            text = response.read()
        if response.status >= 300:
            raise Refusal(response.status, text.decode())
        return json.loads(text) if text else None

    def sql(self, statement, *arguments):
        """Only to read: beside another writer, Gitea finds its database locked."""
        return self._reader.execute(statement, arguments).fetchall()

    def token_for(self, person, scopes=SCOPES):
        basic = f"Basic {b64encode(f'{person}:{PASSWORD}'.encode()).decode()}"
        wanted = {"name": secrets.token_hex(8), "scopes": scopes}
        return self.call("POST", f"users/{person}/tokens", wanted, authorization=basic)["sha1"]

    def oauth_client(self, redirect_uri):
        """Register an application that people can sign in to, and return its id and secret."""
        wanted = {
            "name": f"Laneway {secrets.token_hex(4)}",
            "redirect_uris": [redirect_uri],
            "confidential_client": True,
        }
        made = self.call("POST", "user/applications/oauth2", wanted)
        return made["client_id"], made["client_secret"]

    def submit(self, person, path, **fields):
        """Post a form of the web pages, for what the API cannot do."""
        self._signed_in(person)(path, fields)

    def forget_queued_checks(self):
        """Empty the queue of pull requests that wait for a check for conflicts.

        Gitea notes an entry as queued only after it has sent it. If its worker is quicker than
        that, the note stays, and the pull request is never checked again.
        """
        visit = self._signed_in("boss")
        listed = visit("-/admin/monitor/queue").partition("pr_patch_checker")[2]
        queue = re.search(r"-/admin/monitor/queue/\d+", listed)[0]
        visit(f"{queue}/remove-all-items", {})

    def _signed_in(self, person):
        """Gives a function that reads a page, or posts a form to it."""
        cookies = CookieJar()
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies))

        def visit(page, form=None):
            guard = {each.name: each.value for each in cookies if each.name == "_csrf"}
            body = None if form is None else urlencode(form | guard).encode()
            with browser.open(f"{self.url}/{page}", body, PATIENCE) as response:
                return response.read().decode()

        visit("user/login", {"user_name": person, "password": PASSWORD})
        return visit

    def wait_until(self, check):
        """For what Gitea does after it has answered."""
        deadline = time.monotonic() + PATIENCE
        while not check():
            assert self._process.poll() is None, f"Gitea has ended:\n{self._log.read_text()}"
            assert time.monotonic() < deadline, f"Gitea never finished:\n{self._log.read_text()}"
            time.sleep(0.02)

    def start(self):
        settings = self._directory / "custom" / "conf" / "app.ini"
        settings.parent.mkdir(parents=True)
        (hooks := self._directory / "hooks").mkdir()
        settings.write_text(_SETTINGS.format(user=self._user.pw_name, port=self.port, hooks=hooks))
        for name in ("pre-receive", "update", "post-receive"):
            script = _HOOK.format(name=name, program=self._program, settings=settings)
            (hooks / name).write_text(script)
            (hooks / name).chmod(0o755)
        self._log = self._directory / "gitea.log"
        for path in (self._directory, *self._directory.rglob("*")):
            os.chown(path, self._user.pw_uid, -1)
        self._finish("migrate")
        self._finish(
            *("admin", "user", "create", "--admin", "--username=boss", "--email=boss@example.com"),
            f"--password={PASSWORD}",
        )
        with closing(self._database("rw")) as database:
            for name, (event, column, floor) in enumerate(_STAMPS):
                database.executescript(
                    _CLOCK.format(name=name, event=event, column=column, floor=floor)
                )
            database.executescript(_TIMELINE_CLOCK)
        # It stays open, since a new connection parses the whole schema.
        self._reader = self._database("ro")
        with self._log.open("w") as log:
            self._process = self._spawn("web", output=log)

    def prepare(self):
        self.wait_until(self._answers)
        for person in (*WRITERS, *READERS, *AGENT_USERS):
            account = {"username": person, "email": f"{person}@example.com", "password": PASSWORD}
            self.call("POST", "admin/users", account | {"must_change_password": False})
        self.token = self.token_for("mirror")
        self.writing_token = self.token_for("laneway", (*SCOPES, "write:issue"))
        self.publishing_token = self.token_for(
            "laneway", (*SCOPES, "write:issue", "write:repository")
        )
        self.pushing_token = self.token_for("ryo", ("write:repository",))

    def stop(self):
        self._process.kill()
        self._process.wait()
        self._reader.close()

    def _answers(self):
        with suppress(ConnectionError):
            return self.call("GET", "version")

    def _database(self, mode):
        place = (self._directory / "data" / "gitea.db").as_uri()
        database = sqlite3.connect(
            f"{place}?mode={mode}", uri=True, timeout=PATIENCE, check_same_thread=False
        )
        database.row_factory = sqlite3.Row
        return database

    def _finish(self, *arguments):
        process = self._spawn(*arguments, output=subprocess.PIPE)
        said = process.communicate()[0].decode()
        assert process.returncode == 0, said

    def _spawn(self, *arguments, output):
        user = self._user
        another = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        return subprocess.Popen(
            [self._program, "--work-path", self._directory, *arguments],
            cwd=self._directory,
            env={
                "PATH": f"{self._program.parent}:{os.defpath}",
                "HOME": str(self._directory),
                "USER": user.pw_name,
                # Each push starts this program again, so its garbage can wait.
                "GOGC": "400",
            },
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            **(another if user.pw_uid != os.geteuid() else {}),
        )


@contextmanager
def running_gitea():
    with data_directory(in_memory=True) as directory:
        (gitea := Gitea(directory)).start()
        try:
            gitea.prepare()
            yield gitea
        finally:
            gitea.stop()


if __name__ == "__main__":
    program()
