"""`laneway init` runs as a process, with its answers piped in."""

import stat
from contextlib import AsyncExitStack

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from fixtures.jira import JiraSimulator
from tests.laneway.init.steps import addresses_of, init, settings_in, with_secrets
from tests.process import free_port, laneway, serving
from tests.support import eventually, running


async def test_doctor_and_serve_run_on_what_it_writes_for_every_provider(
    linear, github, gitlab, gitea, jira, database_url, tmp_path
):
    async with AsyncExitStack() as stack:
        for simulator in (gitlab, gitea, jira):
            await stack.enter_async_context(running(simulator))
        secrets = [linear.api_key, github.token, gitlab.token, gitea.server.token, jira.api_token]
        answers = [
            "linear, GITHUB 3;4 Jira",
            *("", linear.api_key, "rig 3"),
            *("1", f'  "{github.token}" ', "https://github.com/Acme/Web/pulls, api"),
            *(f"{gitlab.instance.url}/api/v4", gitlab.token, "Orbit/Platform/*"),
            *(gitea.url, gitea.server.token, "?shop", gitea.scope_names[0]),
            *(f"{jira.url}/browse/PAY-1", "1", jira.email, jira.api_token, "all"),
            "",
        ]
        ended = await init(tmp_path, answers, addresses_of(linear, github), line_end="\r\n")
        assert (ended.code, ended.err, "FIX" in ended.out) == (0, "", False), ended.out
        for name in (*linear.scope_names, *gitlab.scope_names, gitea.scope_names[0], "DOC"):
            assert f"  {name}\n" in ended.out
        assert settings_in(tmp_path) == {
            "linear_api_url": f"{linear.url}/graphql",
            "forge_linear_teams": ["RIG", "WEB"],
            "github_api_url": f"{github.url}/graphql",
            "forge_repos": ["acme/web", "acme/api"],
            "gitlab_url": gitlab.instance.url,
            "forge_gitlab_projects": ["orbit/platform/*"],
            "gitea_url": gitea.url,
            "forge_gitea_repos": [gitea.scope_names[0]],
            "jira_url": jira.url,
            "forge_jira_projects": ["APP", "DOC", "PAY"],
        }
        shown = ended.out + (tmp_path / "laneway.toml").read_text()
        assert [secret for secret in secrets if secret in shown] == []
        assert stat.S_IMODE((tmp_path / "laneway.env").stat().st_mode) == 0o600
        assert f"set -a; . {tmp_path}/laneway.env; set +a\n  laneway doctor\n" in ended.out

        as_advised = {"cwd": tmp_path, "program": with_secrets(tmp_path)}
        env = {"LANEWAY_DATABASE_URL": database_url}
        examined = await laneway("doctor", env=env, **as_advised)
        assert (examined.code, examined.out.count("the credential acts as")) == (0, 5), examined.out
        linear.create_issue("RIG", title="The first card")
        async with serving("serve", env=env, **as_advised) as server:

            async def is_mirrored():
                return (await server.query('{ issue(ref: "RIG-1") { title } }'))["issue"]

            assert await eventually(is_mirrored) == {"title": "The first card"}


async def test_a_thousand_repositories_fit_a_screen_and_a_wrong_entry_loses_no_other(
    github, tmp_path
):
    for number in range(997):
        github.add_scope(f"big/repo-{number:03}")
    answers = [
        "",
        "?REPO-99",
        f"1000, 4 - 5 ACME/* acme/nope 1001 https://example.com/a/b {github.token}",
        "git@github.com:big/repo-500.git",
        "",
    ]
    ended = await init(tmp_path, answers, github.environment())
    assert ended.code == 0, ended.err
    assert settings_in(tmp_path)["forge_repos"] == [
        *("big/repo-996", "big/repo-000", "big/repo-001", "acme/*", "big/repo-500")
    ]
    for said in (
        "big/* (997), acme/* (3)",
        "1000  big/repo-996",
        "acme/nope: not found",
        "1001: the list has 1,000 numbers",
        "is not a repository at github.com",
    ):
        assert said in ended.out
    assert github.token not in ended.out
    assert len(ended.out.splitlines()) < 70
    assert len(github.calls) == 12
    # The secrets were in the environment, so by default they are saved nowhere.
    assert [path.name for path in tmp_path.iterdir()] == ["laneway.toml"]


async def test_each_failure_gets_its_cause_and_another_try(gitlab, tmp_path):
    async with running(gitlab):
        nowhere = f"http://127.0.0.1:{free_port()}"
        with_password = gitlab.instance.url.replace("://", "://dana:hunter2@")
        answers = [
            *("bitbucket", "gitlab"),
            "perhaps",
            *("y", with_password, "127.0.0.1:port", "127.0.0.1:", gitlab.instance.url, ""),
            *("", "", gitlab.token),
            *("1", "n"),
        ]
        env = {"LANEWAY_GITLAB_URL": nowhere, "GITLAB_TOKEN": "glpat-expired"}
        ended = await init(tmp_path, answers, env)
    assert ended.code == 0, ended.out
    for said in (
        "Give names or numbers from the list",
        "cannot reach GitLab at 127.0.0.1",
        "Answer y or n",
        "leave the credential out of it",
        "invalid port number",
        "it is cut short",
        "GitLab refused the token",
        "unset LANEWAY_GITLAB_URL\n  export GITLAB_TOKEN=…",
    ):
        assert said in ended.out
    assert "hunter2" not in ended.out
    assert settings_in(tmp_path)["forge_gitlab_projects"] == ["orbit/platform/api"]


async def test_other_kinds_of_credential_replace_one_that_is_refused(
    linear, github, database_url, tmp_path
):
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem, formats = serialization.Encoding.PEM, serialization.PrivateFormat
    text = key.private_bytes(pem, formats.TraditionalOpenSSL, serialization.NoEncryption())
    (tmp_path / "app key.pem").write_bytes(text.replace(b"\n", b"\r\n"))
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    github.app_public_key, github.installations = public.decode(), {"acme": 7}
    async with running(JiraSimulator(data_center=True)) as jira:
        answers = [
            "1 2 5",
            *("y", "2", linear.client_id, linear.client_secret),
            *("https://linear.app/another/team/OPS", "rig"),
            *("2", github.app_id, "absent.pem", "'app key.pem'", "2"),
            *(jira.site_url, "3", jira.api_token, "3"),
            "yes",
        ]
        env = addresses_of(linear, github) | {"LINEAR_API_KEY": "lin_api_revoked"}
        ended = await init(tmp_path, answers, env)
        assert ended.code == 0, ended.out
        assert "of the workspace another" in ended.out
        assert "That file cannot be used: no such file" in ended.out
        env |= {"LANEWAY_DATABASE_URL": database_url}
        examined = await laneway("doctor", env=env, cwd=tmp_path, program=with_secrets(tmp_path))
    assert examined.code == 0, examined.out
    for scope in ("team RIG", "repository acme/docs", "project PAY"):
        assert f"{scope}: readable" in examined.out


async def test_a_file_that_exists_keeps_its_settings_and_comments_and_is_copied(
    linear, github, tmp_path
):
    before = (
        '# Ours.\r\nport = 9000\r\nForge-Repos = [\r\n  "acme/web", # The shop.\r\n]\r\n\r\n'
        '[tenants.acme]\r\nagent = ["Ryo=ryo@acme.example"]\r\n'
    ).encode("utf-8-sig")
    (path := tmp_path / "laneway.toml").write_bytes(before)
    (tmp_path / "laneway.toml.1.bak").write_text("an earlier copy")
    env = linear.environment() | github.environment()

    declined = await init(tmp_path, [""], env)
    assert (declined.code, "is as it was" in declined.err, path.read_bytes()) == (1, True, before)

    ended = await init("/", ["y", "", "ops", "api", "n"], env, "--config", path)
    assert ended.code == 0, ended.err
    assert f"laneway serve --config {path}" in ended.out
    assert settings_in(tmp_path) == {
        "port": 9000,
        "Forge-Repos": ["acme/web", "acme/api"],
        "linear_api_url": f"{linear.url}/graphql",
        "github_api_url": f"{github.url}/graphql",
        "forge_linear_teams": ["OPS"],
        "tenants": {"acme": {"agent": ["Ryo=ryo@acme.example"]}},
    }
    assert "# Ours." in path.read_text()
    assert "# The shop." in path.read_text()
    assert (tmp_path / "laneway.toml.1.bak").read_text() == "an earlier copy"
    assert (tmp_path / "laneway.toml.2.bak").read_bytes() == before


async def test_nothing_is_written_unless_it_gets_to_the_end(linear, tmp_path):
    env = linear.environment()
    cut_short = await init(tmp_path, ["", "rig"], env)
    no_folder = await init(tmp_path, [], env, "--config", "absent/laneway.toml")
    linear.throttle(600)
    given_up = await init(tmp_path, ["", "n"], env)
    assert "the rate limit is used up" in given_up.out
    assert [(each.code, each.err) for each in (cut_short, no_folder, given_up)] == [
        (1, "laneway: the input ended before the last question, so nothing was written\n"),
        (1, "laneway: cannot write absent/laneway.toml: there is no folder absent\n"),
        (1, "laneway: no provider was set up, so nothing was written\n"),
    ]
    assert list(tmp_path.iterdir()) == []


async def test_an_address_without_its_scheme_is_explained_and_the_inputs_end_is_final(
    gitlab, tmp_path
):
    async with running(gitlab):
        address = gitlab.instance.url.removeprefix("http://")
        ended = await init(tmp_path, ["gitlab", address, gitlab.token, "y", ""], {})
    assert "begin its address with http://" in ended.out
    assert ended.out.count("Try GitLab again?") == 1
    assert "the input ended" in ended.err
