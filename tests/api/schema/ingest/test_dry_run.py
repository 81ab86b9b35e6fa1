async def test_a_dry_run_shows_the_team_that_wins(rig, linear):
    await rig.query("mutation { importTeams { id } }")
    await rig.sync()
    linear.create_issue("RIG")
    await rig.sync()
    stored = await rig.issue("RIG-1", "team { name } attributions { summary }")
    linear.create_issue("RIG")
    for key in ("RIG-1", "RIG-2"):
        dry_run = "mutation($ref: String!) { dryRun(ref: $ref) { steps { node output } } }"
        steps = (await rig.query(dry_run, ref=key))["dryRun"]["steps"]
        [output] = [step["output"] for step in steps if step["node"] == "attribute"]
        assert output["teams"] == [
            {
                "key": key,
                "team": stored["team"]["name"],
                "why": stored["attributions"][0]["summary"],
            }
        ]


async def test_a_dry_run_of_a_stored_item_that_is_gone_says_so(rig, linear):
    id = linear.create_issue("RIG")
    await rig.sync()
    linear.delete_issue(id)
    data = await rig.query('mutation { dryRun(ref: "RIG-1") { error absence steps { output } } }')
    assert data["dryRun"]["error"] is None
    assert data["dryRun"]["absence"].startswith("Linear has no such item")
    assert list(await rig.board()) == ["RIG-1"]
