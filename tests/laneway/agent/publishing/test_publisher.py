"""Real git, the real sandbox, and a remote on this machine."""

from base64 import b64encode

import pytest

from laneway.agent.client.api import PublishTarget
from laneway.agent.client.ticket import PullRequest
from laneway.agent.errors import AttemptFailed
from laneway.agent.publishing.ci_definitions import is_ci_definition
from tests.laneway.agent.executors import executor_with
from tests.laneway.agent.projects import commits, run_in
from tests.laneway.agent.repositories import commit, git
from tests.laneway.agent.tickets import ticket

BRANCH, KEY = "agent/rig-7", "sk-made-up-0123456789"
WORKFLOW = "mkdir -p .github/workflows; echo 'run: env' > .github/workflows/ci.yml"
PLACE = (
    "in the runner's `worktrees/leave-management/rig-7`, and what is committed is `agent/rig-7` of"
    " `.laneway/commits/leave-management.git`"
)


class Remote:
    def __init__(self, project):
        self.project, self.origin, self.pull = project, project.origin, None

    async def publish(self, script, *, public=False, refusal=None, meanwhile=None, **flags):
        flags |= {"allow_clone": self.origin.parent.as_uri(), "pass_env": "MODEL_KEY"}
        executor = await executor_with(self.project.root, {"MODEL_KEY": KEY}, **flags)
        wanted = ticket(about=self.project.url, pull_request=self.pull)

        async def ask_server(_):
            return PublishTarget(refusal=refusal, is_public=public)

        choice = executor.rules.choose(wanted)
        async with executor.preparer.prepare(choice, wanted, executor.launcher) as prepared:
            await run_in(prepared, script)
            if meanwhile:
                meanwhile()
            published = await executor.publisher.publish(wanted, prepared, ask_server)
        if push := published.push:
            assert (push.branch, push.base, push.head) == (BRANCH, "main", self.head)
            self.pull = PullRequest(
                url="", state="OPEN", branch=BRANCH, base="main", pushed_sha=push.head
            )
        return published

    def person_commits(self, name, text="", *, instead_of_last=False):
        git(self.origin, "checkout", BRANCH)
        if instead_of_last:
            git(self.origin, "reset", "--hard", "HEAD~")
        commit(self.origin, name, text)
        git(self.origin, "checkout", "main")

    @property
    def head(self):
        return git(self.origin, "rev-parse", BRANCH)

    @property
    def references(self):
        return git(self.origin, "for-each-ref", "--format=%(refname:short)").split()

    @property
    def files(self):
        return git(self.origin, "ls-tree", "-r", "--name-only", BRANCH).split()

    @property
    def history(self):
        return git(self.origin, "log", "--all", "--patch", "--diff-merges=separate")


@pytest.fixture
def remote(project):
    return Remote(project)


async def test_it_commits_what_is_left_and_pushes_one_branch(remote):
    main = git(remote.origin, "rev-parse", "main")
    hook = "printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit"
    others = "git tag v1; git branch other; git branch -f main HEAD; git checkout -qb renamed"
    published = await remote.publish(f"{commits('a')}; {others}; {hook}; echo left > b")
    assert (published.remarks, remote.files) == ([], ["README.md", "a", "b"])
    assert remote.references == [BRANCH, "main"]
    assert git(remote.origin, "rev-parse", "main") == main
    assert "Write a" in remote.history


async def test_a_persons_commit_is_never_overwritten(remote):
    await remote.publish(commits("a"))
    rewrites = "git commit -q --amend -m Rewritten; echo more > b"
    await remote.publish(rewrites, meanwhile=lambda: remote.person_commits("theirs"))
    assert remote.files == ["README.md", "a", "b", "theirs"]

    def edits_too():
        remote.person_commits("a", "Dana's")

    with pytest.raises(AttemptFailed, match="Run `git merge origin/agent/rig-7`"):
        await remote.publish("echo own > a", meanwhile=edits_too)
    with pytest.raises(AttemptFailed, match="still has a merge's conflict markers"):
        await remote.publish(f"git merge origin/{BRANCH} || true")
    assert git(remote.origin, "show", f"{BRANCH}:a") == "Dana's"
    await remote.publish("echo both > a")
    assert git(remote.origin, "show", f"{BRANCH}:a") == "both"
    assert "Dana's" in git(remote.origin, "log", "-p", BRANCH)


async def test_a_commit_that_a_person_has_dropped_does_not_come_back(remote):
    await remote.publish(f"{commits('a')}; {commits('unwanted')}")
    remote.person_commits("theirs", instead_of_last=True)
    await remote.publish(commits("b"))
    assert remote.files == ["README.md", "a", "b", "theirs"]

    def drops_last():
        remote.person_commits("instead", remote.head, instead_of_last=True)

    await remote.publish(commits("c"), meanwhile=drops_last)
    assert remote.files == ["README.md", "a", "c", "instead", "theirs"]
    with pytest.raises(AttemptFailed, match=r"has rewritten .* Run `git rebase --onto \w+ \w+`"):
        await remote.publish("echo more >> c", meanwhile=drops_last)
    assert "Write c" not in git(remote.origin, "log", BRANCH)


async def test_deleting_a_closed_pull_requests_branch_starts_afresh(remote):
    await remote.publish(commits("rejected"))
    remote.pull = remote.pull.model_copy(update={"state": "CLOSED"})
    git(remote.origin, "branch", "-D", BRANCH)
    await remote.publish(f"test ! -e rejected; {commits('a')}")
    assert remote.files == ["README.md", "a"]


async def test_a_plain_value_may_be_pushed(remote):
    await remote.publish('echo "$MODEL_KEY" > a', plain_env="model_*")
    assert KEY in remote.history


@pytest.mark.parametrize("is_deleted", [True, False])
async def test_work_after_a_squash_merge_starts_from_the_default_branch(remote, is_deleted):
    await remote.publish(commits("a"))
    await remote.publish(":")
    if is_deleted:
        git(remote.origin, "branch", "-D", BRANCH)
    commit(remote.origin, "a", "work, squashed and edited\n")
    remote.pull = remote.pull.model_copy(update={"state": "MERGED"})
    assert (await remote.publish(":")).push is None
    await remote.publish("echo again >> a")
    assert git(remote.origin, "diff", "--shortstat", f"main...{BRANCH}").endswith("1 insertion(+)")
    assert ("Write a" in git(remote.origin, "log", f"main..{BRANCH}")) is not is_deleted


async def test_ci_definitions_are_held_back_unless_allowed(remote):
    commit(remote.origin, ".gitlab-ci.yml", "test: make")
    only = await remote.publish(f"{WORKFLOW}; rm .gitlab-ci.yml; git add -A; git commit -qm CI")
    held = "`.github/workflows/ci.yml`, `.gitlab-ci.yml`"
    assert only.remarks == [
        f"Changes to CI definitions were held back: {held}. They are {PLACE};"
        " `--allow-ci-changes` would push them."
    ]
    assert (only.push, only.falls_short, remote.references) == (None, True, ["main"])
    await remote.publish(commits("a"))
    remote.person_commits("Jenkinsfile", "Dana's")
    await remote.publish("echo more >> a; echo own > Jenkinsfile")
    assert remote.files == [".gitlab-ci.yml", "Jenkinsfile", "README.md", "a"]
    assert (
        git(remote.origin, "show", f"{BRANCH}:a", f"{BRANCH}:Jenkinsfile") == "work\nmore\nDana's"
    )
    assert "run: env" not in remote.history
    assert (await remote.publish(":", allow_ci_changes=True)).remarks == []
    assert remote.files == [".github/workflows/ci.yml", "Jenkinsfile", "README.md", "a"]


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ('head -c 1048570 /dev/zero > big; echo "$MODEL_KEY" >> big', "`big`"),
        (f"echo {b64encode(KEY.encode()).decode()} > 'a b'", "`a b`"),
        ('touch "$MODEL_KEY.txt"', "a file's name"),
    ],
)
async def test_a_passed_value_is_never_pushed(remote, script, place):
    with pytest.raises(AttemptFailed, match=f"the value of MODEL_KEY is in {place}"):
        await remote.publish(script)
    assert remote.references == ["main"]


async def test_history_that_held_a_value_is_left_behind(remote):
    commit(remote.origin, "known", f"{KEY}\n")
    author = '--author "$MODEL_KEY <a@example.com>"'
    leaks = 'echo "$MODEL_KEY" > .env; git add -A; git commit -qm Try; git rm -q .env'
    await remote.publish(f'{leaks}; echo more >> known; git commit -qam "Use $MODEL_KEY" {author}')
    assert git(remote.origin, "log", "--format=%s", f"main..{BRANCH}") == "Use ***"
    assert ".env" not in remote.history
    await remote.publish(f"{commits('a')}; {commits('b')}")
    assert git(remote.origin, "log", "-2", "--format=%s", BRANCH) == "Write b\nWrite a"


@pytest.mark.parametrize("public", [True, False])
async def test_a_public_repository_gets_no_message_that_quotes_the_ticket(remote, public):
    await remote.publish(
        "touch a; git add a; git commit -qm 'RIG-7: carry leave over'", public=public
    )
    assert ("carry leave over" in remote.history) is not public
    assert "a" in remote.files


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"refusal": "it may not write"}, "it may not write"),
        ({"publish": False}, "the runner is set not to publish"),
    ],
)
async def test_where_it_may_not_publish_it_says_where_the_work_lies(remote, options, why):
    assert (await remote.publish(":", **options)).remarks == ()
    published = await remote.publish("touch a", **options)
    assert published.remarks == [f"Not published: {why}. The work is {PLACE}."]
    assert (published.push, remote.references) == (None, ["main"])


async def test_a_refused_push_is_not_tried_again(remote):
    git(remote.origin, "config", "receive.hideRefs", "refs/heads/agent")
    published = await remote.publish("touch a")
    [remark] = published.remarks
    assert published.falls_short
    assert remark.startswith("Not published: the runner's push was refused (")
    assert remark.endswith(f"The work is {PLACE}.")


async def test_a_push_that_arrived_counts_though_it_was_refused(remote):
    """The hook stands for a first copy of the request, whose reply was lost."""
    hook = remote.origin / ".git/hooks/update"
    hook.write_text('#!/bin/sh\ngit update-ref "$1" "$3"; exit 1\n')
    hook.chmod(0o755)
    published = await remote.publish("touch a")
    assert (published.remarks, remote.files) == ([], ["README.md", "a"])


async def test_a_remote_that_stays_away_fails_the_attempt(remote):
    def goes_away():
        remote.origin.rename(remote.origin.with_name("away"))

    with pytest.raises(AttemptFailed, match=r"Fetching .* failed"):
        await remote.publish("touch a", meanwhile=goes_away, pause="0.1s")


def test_which_files_define_ci():
    definitions = (
        *(".github", ".GitHub/Workflows/a.yaml", ".github/actions/x/run.sh", ".gitlab/ci/a.yml"),
        *(".gitea/workflows/a.yml", ".forgejo/workflows/a.yml", "web/.gitlab-ci.yml", ".drone.yml"),
        *("ci/Jenkinsfile", ".circleci/config.yml", ".woodpecker.yaml", "azure-pipelines-2.yml"),
    )
    others = (".github/CODEOWNERS", "docs/workflows/a.yml", "gitlab-ci.md", "src/.circleci.py")
    assert list(filter(is_ci_definition, (*definitions, *others))) == list(definitions)
