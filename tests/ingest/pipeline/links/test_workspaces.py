"""Every company's Linear is at one host, and many have a team RIG."""

import pytest

from laneway.settings import connections_of, load
from laneway.wiring import connect
from model.errors import Refused
from tests.ingest.pipeline.links.steps import PULL, links, shown
from tests.rig import QUICK

OURS, THEIRS = (f"https://linear.app/{name}/issue/RIG-1" for name in ("Acme", "another-company"))
SEARCH = "query($text: String!) { issues(filter: {search: $text}) { nodes { key } } }"


async def test_another_companys_url_links_nothing(rig, linear, github):
    linear.create_issue("RIG")
    github.link_back(github.open_pull("acme/web", body=f"Fixes {THEIRS}"), THEIRS)
    github.open_pull("acme/web", body=f"Fixes {THEIRS} and {OURS}")
    await rig.deliver()
    assert await links(rig) == []
    assert await shown(rig, "RIG-1") == ["acme/web#2"]


async def test_another_companys_url_finds_nothing(rig, linear):
    linear.create_issue("RIG")
    await rig.deliver()
    for url, keys in ((OURS, [{"key": "RIG-1"}]), (THEIRS, [])):
        assert (await rig.query(SEARCH, text=url))["issues"]["nodes"] == keys
    assert await rig.issue(THEIRS) is None
    explained = await rig.query(f'{{ explain(ref: "{THEIRS}") {{ text }} }}')
    assert [each["text"] for each in explained["explain"]][1:] == [
        "It is in the workspace another-company, which is not mirrored."
    ]
    assert "no enabled scope" in str(await rig.post(f'mutation {{ resync(ref: "{THEIRS}") }}'))


async def test_a_renamed_workspace_is_known_by_both_its_names(rig, linear, github):
    linear.create_issue("RIG")
    github.open_pull("acme/web", body="Fixes https://linear.app/acme-inc/issue/RIG-1")
    github.open_pull("acme/web", body=f"Fixes {OURS}")
    await rig.deliver()
    linear.workspace.url_keys.insert(0, "acme-inc")
    await rig.sync()
    assert await shown(rig, "RIG-1") == [PULL, "acme/web#2"]


async def test_another_companys_team_is_refused_as_a_scope(rig, linear, database):
    theirs = "https://linear.app/another-company/team/WEB/active"
    settings = load({"forge_linear_teams": [theirs]}, linear.environment(), default_file=None)
    with pytest.raises(Refused, match="workspace another-company, but the credential's is acme"):
        await connect(database, rig.session, connections_of(settings), QUICK)
    with pytest.raises(Refused, match="workspace another-company"):
        await rig.connector.scopes.set_enabled(theirs, enabled=True)
    assert await rig.connector.scopes.set_enabled(
        theirs.replace("another-company", "acme"), enabled=True
    )
