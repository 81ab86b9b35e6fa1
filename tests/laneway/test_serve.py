"""The server as a real process, on its private cluster."""

import asyncio
import json
import os
import signal

import aiohttp

from laneway.cluster import backups, private_cluster
from laneway.migrate import migrate
from model.access.roles import Role
from model.services.access import create_token, revoke_token
from model.store.access import tenants, tokens
from model.store.db.database import Database, Store
from tests.ingest.steps import SlowReply, fail
from tests.process import data_directory, laneway, serving
from tests.subscriber import connected
from tests.support import database_down, eventually


def shows(server, expected):
    async def check():
        nodes = (await server.query("{ issues { nodes { key state } } }"))["issues"]["nodes"]
        assert {node["key"]: node["state"] for node in nodes} == expected
        return True

    return eventually(check)


def postmaster(data_dir):
    return int((data_dir / "postgres/postmaster.pid").read_text().split()[0])


async def test_a_delivery_outlives_the_server_and_its_database(linear, data_dir):
    id = linear.create_issue("RIG")
    linear.outbox.clear()
    flags = ("--data-dir", data_dir, "--forge-linear-teams", " rig, ops ,", "--log-format", "json")
    async with serving("serve", *flags, env=linear.environment()) as server:
        linear.webhook_url = f"{server.url}/webhooks/linear"
        await shows(server, {"RIG-1": "TODO"})
        fail(linear, "listing")
        read = SlowReply(linear, "read")
        linear.edit_issue(id, progress="started")
        assert await linear.deliver() == [200]
        await read.built.wait()

        await server.kill()
        os.kill(postmaster(data_dir), signal.SIGKILL)
        read.release.set()
        await server.start()

        await shows(server, {"RIG-1": "IN_PROGRESS"})
        async with connected(server.url) as client:
            stopping = server.stop()
            server.process.terminate()
            assert await client.closed() == aiohttp.WSCloseCode.GOING_AWAY
            assert await server.process.wait() == 0
            await stopping
    assert not (data_dir / "postgres/postmaster.pid").exists()
    assert [json.loads(line)["event"] for line in server.log.splitlines()][-1] == "stopped"
    assert linear.webhook_secret not in server.log


async def test_commands_join_a_running_server_and_a_backup_restores(linear, data_dir, tmp_path):
    linear.create_issue("RIG")
    env = linear.environment() | {"LANEWAY_DATA_DIR": str(data_dir)}
    del env["LINEAR_WEBHOOK_SECRET"]
    backup = tmp_path / "board.dump"
    async with serving("serve", "--forge-linear-teams", "RIG", env=env) as server:
        await shows(server, {"RIG-1": "TODO"})
        await server.query('mutation { setIssueState(ref: "RIG-1", state: BLOCKED) { id } }')
        cluster = postmaster(data_dir)
        linear.create_issue("RIG")
        assert (await laneway("sync", env=env)).code == 0
        assert (await laneway("backup", backup, env=env)).code == 0
        assert "give --replace" in (await laneway("restore", backup, env=env)).err
        await shows(server, {"RIG-1": "BLOCKED", "RIG-2": "TODO"})
        assert postmaster(data_dir) == cluster
    assert server.log.count("sweep-only") == 1
    assert backup.stat().st_mode & 0o777 == 0o600

    (damaged := tmp_path / "damaged.dump").write_bytes(backup.read_bytes()[:-2000])
    with data_directory() as elsewhere:
        assert (await laneway("restore", backup, "--data-dir", elsewhere)).code == 0
        assert (await laneway("restore", damaged, "--replace", "--data-dir", elsewhere)).code == 1
        async with serving("serve", "--data-dir", elsewhere) as server:
            await shows(server, {"RIG-1": "BLOCKED", "RIG-2": "TODO"})


async def test_a_restore_revives_no_revoked_token(data_dir, tmp_path):
    with private_cluster(data_dir, durable=False) as url:
        await migrate(url)
        async with Database.open(url) as database:
            await tenants.create(database, "default")
            store = Store(database, (await tenants.by_name(database))["default"])
            await create_token(store, "leaked", Role.ADMIN)
            backups.back_up(data_dir, url, tmp_path / "backup")
            await revoke_token(store, "leaked")
        await asyncio.to_thread(backups.restore, data_dir, url, tmp_path / "backup")
        async with Database.open(url) as database:
            assert list((await tokens.grants(database)).values()) == [None]


async def test_with_the_database_down_a_delivery_is_answered_503(linear, env, cluster_url):
    name = env["LANEWAY_DATABASE_URL"].partition("?")[0].rpartition("/")[2]
    async with serving("serve", env=env) as server:
        linear.webhook_url = f"{server.url}/webhooks/linear"
        linear.create_issue("RIG")
        [delivery] = linear.outbox
        async with database_down(cluster_url, name):
            assert await linear.send(delivery) == 503
        assert await linear.send(delivery) == 200
        await shows(server, {"RIG-1": "TODO"})
        await eventually(lambda: "the database is back" in server.log)
    assert server.log.count("the database refuses us") == 1
    assert server.log.count("the database is back") == 1


async def test_a_request_that_is_too_long_is_refused_and_not_quoted_in_the_log(database_url):
    async with serving("serve", "--database-url", database_url) as server:
        query = {"query": "made-up-secret" * 1000}
        async with aiohttp.request("GET", f"{server.url}/graphql", params=query) as response:
            assert response.status == 400
    assert "made-up-secret" not in server.log
