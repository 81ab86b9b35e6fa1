from aiohttp import web

from ingest.providers.jira.translate import person_from


async def test_the_own_account_is_spelled_as_an_assignee(site):
    id = site.jira.create_issue("PAY", assignee="laneway")
    [item] = (await site.client.read([site.handle(id)])).items
    account = await site.client.own_account()
    assert account == person_from(item.raw["fields"]["assignee"])
    assert account.email == "laneway@example.com"


async def test_an_app_has_no_own_account(site):
    async def as_an_app(_):
        return web.json_response({"accountId": "1", "accountType": "app", "displayName": "Bot"})

    site.jira.before = as_an_app
    assert await site.client.own_account() is None
