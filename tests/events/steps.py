"""Reads events as a client would."""

from datetime import timedelta

EVENTS = """
query(
  $filter: ItemFilter, $kinds: [EventKind!], $ref: String, $since: DateTime, $until: DateTime,
  $news: Boolean, $order: EventOrder! = COMMITTED, $first: Int! = 250, $after: String
) {
  events(
    filter: $filter, kinds: $kinds, ref: $ref, since: $since, until: $until, news: $news,
    order: $order, first: $first, after: $after
  ) {
    nodes {
      id kind at timeSource news from to completed people { name } review agent outcome costUsd
      item { key }
    }
    pageInfo { hasNextPage endCursor }
    latestCursor
  }
}"""


async def page_of(rig, **arguments):
    return (await rig.query(EVENTS, **arguments))["events"]


async def events(rig, **arguments):
    found = []
    while True:
        page = await page_of(rig, **arguments)
        found += page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return found
        arguments["after"] = page["pageInfo"]["endCursor"]


def line(event):
    """For example `MOVED TODO>IN_PROGRESS`, in brackets if it is history."""
    is_move = event["kind"] == "MOVED"
    parts = [
        event["kind"],
        is_move and f"{event['from'] or '?'}>{event['to']}",
        *(each["name"].lower() for each in event["people"]),
        event["review"],
        event["outcome"],
    ]
    text = " ".join(filter(None, parts))
    return text if event["news"] else f"({text})"


class Reader:
    """Each call gives the lines of the events that have been written since the last."""

    def __init__(self, rig, **arguments):
        self._rig, self._arguments, self._cursor = rig, arguments, None

    async def __call__(self):
        page = await page_of(self._rig, after=self._cursor, **self._arguments)
        self._cursor = page["pageInfo"]["endCursor"]
        return list(map(line, page["nodes"]))


def ago(simulator, **time):
    return (simulator.now() - timedelta(**time)).replace(microsecond=0)


def let_pass(simulator, **time):
    simulator.skew += timedelta(**time)


def hide_scope(simulator):
    """Hide Linear's or GitHub's first scope, and return a function that shows it again."""
    is_linear = simulator.name == "linear"
    world = simulator.workspace if is_linear else simulator.world
    tables = (world.teams, world.issues) if is_linear else (world.repositories, world.items)
    before = list(map(dict, tables))
    simulator.remove_scope(simulator.scope_names[0])
    simulator.outbox.clear()

    def show():
        for table, rows in zip(tables, before, strict=True):
            table.update(rows)
        if is_linear:
            world.version += 1

    return show


async def go_missing(rig):
    show = hide_scope(rig.simulator)
    for _ in range(2):
        await rig.sync(full=True)
    return show


async def let_days_pass(rig, days):
    await rig.sql("UPDATE item SET purge_due_at = purge_due_at - $1 * interval '1 day'", days)
