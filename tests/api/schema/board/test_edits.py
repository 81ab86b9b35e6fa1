"""Local moves, rules, ageing and the boot pass, as the API shows them."""

from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

from tests.support import statements_in

MOVE = 'mutation($to: IssueState!) { setIssueState(ref: "RIG-1", state: $to) { state } }'
RULES = "mutation($rules: [StatusRuleInput!]!) { setStatusRules(rules: $rules) { state } }"


async def history(rig):
    return [move["to"] for move in (await rig.issue("RIG-1", "moves { to }"))["moves"]][::-1]


async def test_a_local_move_holds_until_the_next_real_change(rig, linear):
    id = linear.create_issue("RIG")
    await rig.sync()
    assert await rig.query(MOVE, to="BLOCKED") == {"setIssueState": {"state": "BLOCKED"}}

    linear.edit_issue(id, title="Only the title")
    await rig.deliver()
    await rig.sync(full=True)
    await rig.laneway.recompute_at_startup()
    assert await rig.board() == {"RIG-1": "BLOCKED"}

    linear.edit_issue(id, progress="started")
    await rig.deliver()
    assert await history(rig) == ["TODO", "BLOCKED", "IN_PROGRESS"]


async def test_done_leaves_a_persons_archive_and_reopening_lifts_it(rig, linear):
    id = linear.create_issue("RIG", progress="started")
    await rig.sync()
    await rig.query(MOVE, to="ARCHIVED")
    linear.edit_issue(id, progress="done")
    await rig.deliver()
    assert await rig.board() == {}
    linear.edit_issue(id, progress="todo")
    await rig.deliver()
    assert await rig.board() == {"RIG-1": "TODO"}


async def test_a_rule_leaves_a_persons_archive(rig, linear):
    id = linear.create_issue("RIG", progress="started", labels=["On Ice"])
    await rig.sync()
    await rig.query(MOVE, to="ARCHIVED")
    await rig.query(RULES, rules=[{"label": "On Ice", "state": "BLOCKED"}])
    linear.edit_issue(id, title="Only the title")
    await rig.deliver()
    assert await rig.board() == {}
    linear.edit_issue(id, progress="todo")
    await rig.deliver()
    assert await rig.board() == {"RIG-1": "BLOCKED"}


async def test_a_rule_resolves_every_card_again(rig, linear):
    linear.create_issue("RIG", progress="started", labels=["On Ice"])
    linear.create_issue("OPS", progress="started", labels=["On Ice"])
    await rig.sync()
    everywhere = {"label": " on ice ", "state": "BLOCKED"}
    await rig.query(RULES, rules=[everywhere, everywhere | {"repo": "ops", "state": "QUEUED"}])
    assert await rig.board() == {"RIG-1": "BLOCKED", "OPS-1": "QUEUED"}
    await rig.query(RULES, rules=[])
    assert set((await rig.board()).values()) == {"IN_PROGRESS"}


async def test_bad_rules_are_refused_and_the_old_ones_stay(rig):
    good = {"label": "x", "state": "BLOCKED"}
    await rig.query(RULES, rules=[good])
    for rules in (
        [good | {"state": "ARCHIVED"}],
        [good, good | {"label": " X"}],
        [{"state": "DONE"}],
    ):
        [error] = (await rig.post(RULES, rules=rules))["errors"]
        assert error["extensions"]["code"] == "REFUSED"
    assert await rig.query("{ statusRules { label state } }") == {"statusRules": [good]}


async def test_the_boot_pass_resolves_cards_that_differ(rig, linear):
    linear.create_issue("RIG", progress="started")
    await rig.sync()
    await rig.sql(
        "INSERT INTO status_rule (tenant_id, position, status_name, state)"
        " VALUES ($1, 0, 'In Progress', 'IN_REVIEW')",
        rig.store.tenant_id,
    )
    await rig.laneway.recompute_at_startup()
    assert await rig.board() == {"RIG-1": "IN_REVIEW"}


async def test_the_boot_pass_runs_again_only_under_other_terms(rig, linear):
    linear.create_issue("RIG", progress="done", at=linear.now() - timedelta(days=10))
    await rig.sync()
    whole = await statements_in(rig.laneway.recompute_at_startup())
    assert await statements_in(rig.laneway.recompute_at_startup()) < whole / 2

    for days, board in ((9, {}), (30, {"RIG-1": "DONE"})):
        store = replace(rig.store, done_for=timedelta(days=days))
        await replace(rig.laneway, store=store).recompute_at_startup()
        assert await rig.board() == board


async def test_finished_work_ages_out_on_arrival_and_by_the_timer(rig, linear):
    for days in (40, 10):
        id = linear.create_issue("RIG", progress="done", at=linear.now() - timedelta(days=days))
        linear.edit_issue(id, title="Touched today")
    await rig.sync()
    assert await rig.board() == {"RIG-2": "DONE"}

    await replace(rig.laneway, store=replace(rig.store, done_for=timedelta(days=9))).upkeep()

    assert await rig.issue("RIG-2", "archiveReason") == {"archiveReason": "AGED_OUT"}
    assert await rig.query("{ board { counts { done } } }") == {"board": {"counts": {"done": 0}}}


async def test_an_unknown_state_type_moves_nothing_and_is_shown(rig, linear):
    id = linear.create_issue("RIG", progress="started")
    await rig.sync()
    linear.workspace.teams["RIG"].add_state("Limbo", "brand-new")
    linear.set_state(id, "Limbo")
    await rig.deliver()
    assert await rig.board() == {"RIG-1": "IN_PROGRESS"}
    pipelines = (await rig.query("{ pipelines { unknownStates { name type items } } }"))[
        "pipelines"
    ]
    assert pipelines[0]["unknownStates"] == [{"name": "Limbo", "type": "brand-new", "items": 1}]


async def test_a_refusal_of_an_item_makes_sense_on_the_page(rig, linear):
    linear.create_issue("RIG")
    await rig.sync()
    link = 'mutation($pull: String!) { linkPullRequest(pullRequest: $pull, issue: "RIG-1") { id } }'
    for pull, message in (
        ("a/b#9", "no pull request a/b#9 is mirrored; search the board for it to see why"),
        ("RIG-1", "RIG-1 is an issue, not a pull request"),
        (str(uuid4()), "that pull request is not mirrored; its scope may have been removed"),
    ):
        [error] = (await rig.post(link, pull=pull))["errors"]
        assert error["message"] == message
