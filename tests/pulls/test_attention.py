"""Whom a request for changes waits for, at each forge."""

ATTENTION = "query($person: String) { attention(person: $person) { reason } }"


async def test_a_request_for_changes_waits_until_its_own_reviewer_is_asked_again(rig_for, forge):
    rig = await rig_for(forge)
    pull = forge.open_pull(forge.scope_names[0], author="dana")
    forge.review(pull, "lee", "changes_requested")

    async def reasons():
        await rig.sync(full=True)
        found = await rig.query(ATTENTION, person=forge.account_of("dana"))
        return [each["reason"] for each in found["attention"]]

    forge.request_review(pull, "noor")
    assert await reasons() == ["CHANGES_REQUESTED"]
    forge.request_review(pull, "lee")
    assert await reasons() == []
