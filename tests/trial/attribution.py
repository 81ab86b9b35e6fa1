"""Compares each item's team and candidates with the ladder's. Nothing here imports Laneway."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime

from fixtures.forge import ForgeSimulator
from tests.trial.board import read_items
from tests.trial.ladder import LENDING, Subject
from tests.trial.provider_teams import names_of

_CANDIDATES = "attributions { source team { key origins { provider key } } }"
_ITEM = f"id key provider closedAt team {{ key origins {{ provider key }} }} {_CANDIDATES}"
_ISSUE = f"{_ITEM} pullRequests {{ key }}"
_PULL = f"{_ITEM} links {{ relation target {{ key provider archiveReason {_CANDIDATES} }} }}"
_STILL_LENDING = ("ARCHIVED_AT_PROVIDER", "OUT_OF_SCOPE")


async def check_teams(server, shown, work, catalog, name_of, tally):
    """One line for each wrong item among `shown`, which has (simulator, truth) by key.

    A donor lends the team that the board gives it, which is checked in its own right.
    """
    views = await read_items(server, _ISSUE, _PULL)
    items = {item["key"]: item for view in views.values() for item in view.values()}
    found = {
        key: [(x["source"], x["team"] and name_of(x["team"])) for x in item["attributions"]]
        for key, item in items.items()
    }
    issues_of = defaultdict(list)
    for issue in views["issues"].values():
        for pull in issue["pullRequests"]:
            issues_of[pull["key"]].append(issue)
    lines = []
    for key, (simulator, truth) in shown.items():
        item, candidates = items[key], found[key]
        donors = [
            (f"{each['provider'].lower()}:{each['key']}", found[each["key"]][0][1])
            for each in issues_of[key]
            if found[each["key"]][0][0] in LENDING
        ]
        donors += _archived_donors(item, name_of)
        subject = replace(_subject(work, simulator, truth, item["closedAt"]), donors=tuple(donors))
        outcomes = list(catalog.outcomes(subject))
        team = item["team"] and name_of(item["team"])
        if team != candidates[0][1]:
            lines.append(f"{key} has the team {team}, but its candidates are {candidates}")
        elif not any(set(candidates) == all and candidates[0] in best for all, best in outcomes):
            lines.append(
                f"{key} has the candidates {candidates}, and none of {outcomes}; {subject}"
            )
        tally[f"teams compared that come from {candidates[0][0]}"] += 1
    return lines


def _archived_donors(item, name_of):
    """The providers' state does not say whether Laneway read an issue before it left the board."""
    for link in item.get("links", ()):
        target = link["target"]
        if target and link["relation"] == "CLOSES" and target["archiveReason"] in _STILL_LENDING:
            first = target["attributions"][0]
            if first["source"] in LENDING:
                yield f"{target['provider'].lower()}:{target['key']}", name_of(first["team"])


def _subject(work, simulator, truth, closed_at):
    logins = () if truth.pull_request else simulator.assignees_on(truth.id)
    is_closed = truth.state in ("DONE", "MERGED", None)
    return Subject(
        (simulator.name, work.scopes[simulator].index(truth.scope)),
        truth.scope if isinstance(simulator, ForgeSimulator) else None,
        truth.pull_request,
        tuple(names_of(simulator, login) for login in logins),
        datetime.fromisoformat(closed_at) if is_closed and closed_at else None,
    )
