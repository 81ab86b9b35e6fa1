"""Implements `laneway demo`."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fixtures.demo import Demo
from fixtures.slack import SlackSimulator
from ingest.one_pass import OnePass
from laneway import logs
from laneway.cli.demo_agent import play_agents
from laneway.cli.demo_history import fill_history
from laneway.cluster import private_cluster
from laneway.cluster.databases import create_empty
from laneway.secret_variables import NOTIFY_SLACK_URL
from laneway.server import listening
from laneway.settings import connections_of, destinations_of, load
from laneway.wiring import Laneway, assemble
from model.events.event import EventKind
from model.notifications.digest import DigestSchedule
from model.notifications.rule import Rule
from model.services.notifications import edits
from model.services.teams.rule_edits import join_accounts

_VISITOR, _VISITOR_AT_GITHUB = "dana.reyes@example.com", "github:dana"
# The board opens once this much is mirrored, and the rest follows while it is in use.
_READ_FIRST = "3d"
_RULE = Rule(
    name="Engineering",
    destination="slack",
    events=[EventKind.MERGED, EventKind.AGENT_BLOCKED],
    review_wait_hours=24,
    failing_scopes=True,
    digest=DigestSchedule("09:00", "UTC", weekdays_only=True),
)


def demo(*, port: int = 8420, data_dir: Path | None = None) -> None:
    """Serve a moving board from simulated providers. It needs no credential, and reads none.

    Parameters
    ----------
    port
        0 takes any free one.
    data_dir
        A temporary one by default. The demo has a database of its own there, and starts afresh.
    """
    logs.configure()
    if data_dir:
        data_dir = load({"data_dir": data_dir}, {}, default_file=None).general.data_dir
    with (
        suppress(KeyboardInterrupt),
        _or_temporary(data_dir) as directory,
        private_cluster(directory, durable=data_dir is not None) as cluster_url,
    ):
        asyncio.run(_play(cluster_url, port))


async def _play(cluster_url: str, port: int) -> None:
    async with Demo(whole_past=True) as simulated, SlackSimulator() as slack:
        environment = simulated.environment | simulated.write_settings()
        environment[NOTIFY_SLACK_URL] = slack.url
        settings = load({"port": port, "cold_start": _READ_FIRST}, environment, default_file=None)
        database_url = await create_empty(cluster_url, f"demo_{port}")
        general = settings.general
        connections, destinations = connections_of(settings), destinations_of(settings)
        async with (
            assemble(database_url, connections, general.policy, destinations) as laneway,
            listening(laneway.application(demo=True), general.host, general.port) as url,
        ):
            await simulated.organisation.curate(url)
            await asyncio.gather(*(OnePass(each).sync(history=False) for each in laneway.workers))
            await _give_visitor_a_day(laneway)
            await edits.save(laneway.store, None, _RULE, [_RULE.destination])
            print(f"Laneway's demo is at {url} (simulated providers; Ctrl-C stops it)", flush=True)
            async with asyncio.TaskGroup() as loops:
                loops.create_task(laneway.receive(asyncio.Event()))
                loops.create_task(laneway.ingest())
                loops.create_task(simulated.play(url))
                loops.create_task(play_agents(simulated, url))
                loops.create_task(fill_history(laneway, simulated.schedule.agent_work))


async def _give_visitor_a_day(laneway: Laneway) -> None:
    """The viewer is the credentials' own accounts, which have no work until joined to a person."""
    own = await laneway.connectors[0].own_account.get()
    for account in (_VISITOR_AT_GITHUB, *([own.identity] if own else [])):
        await join_accounts(laneway.store, account, _VISITOR)


@contextmanager
def _or_temporary(directory: Path | None) -> Iterator[Path]:
    if directory:
        yield directory
        return
    with tempfile.TemporaryDirectory(prefix="laneway-demo-") as temporary:
        # Root's cluster runs as another user.
        Path(temporary).chmod(0o755)
        yield Path(temporary)
