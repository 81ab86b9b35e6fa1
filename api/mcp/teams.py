"""Finds the team that an argument names, by its key or by its name."""

from typing import Any

from api.mcp.caller_api import CallerApi
from api.mcp.untrusted import marked_line
from model.errors import Refused

_QUERY = "query($name: ID!) { team(id: $name) { id key } teams { id key name label } }"


async def id_of_team(api: CallerApi, name: str) -> str:
    data = await api.execute(_QUERY, name=name)
    keyed = data["team"] or {}
    # One team's name may be another's key in other case, so only the exact key settles it.
    if keyed.get("key") == name:
        return str(keyed["id"])
    found = [x for x in data["teams"] if x["id"] == keyed.get("id") or _is_called(x, name)]
    if len(found) == 1:
        return str(found[0]["id"])
    if found:
        raise Refused(f"several teams are called that; give one's key: {_listed(found)}")
    teams = f"the teams are {_listed(data['teams'])}" if data["teams"] else "there are no teams"
    raise Refused(f"no team has that key or name, {marked_line(name)}; {teams}")


def _is_called(team: dict[str, Any], name: str) -> bool:
    return name.casefold() in (team["name"].casefold(), team["label"].casefold())


def _listed(teams: list[dict[str, Any]]) -> str:
    return marked_line("; ".join(f"{team['key']}: {team['label']}" for team in teams))
