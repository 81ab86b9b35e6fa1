from laneway.migrate import migrate
from model.access.roles import Role
from model.services.access import create_token
from model.store.access import tenants
from model.store.db.database import Database, Store
from tests.rig import open_rig

BOARD = """{ statusRules { label state }
  issues { nodes { key title state labels pullRequests { key } } }
  formerly: issue(ref: "OPS-1") { key }
  found: issues(filter: {search: "files", assignees: ["dana"]}) { totalCount }
  iced: board(filter: {labels: ["on ice"]}) { counts { inProgress blocked } }
  hers: issues(filter: {assignees: ["dana"]}) { totalCount nodes { key } }
  board { counts { inProgress queued blocked } }
}"""


async def test_a_database_filled_at_the_first_migration_opens_whole(stored_at):
    url, _ = await stored_at("0001")

    await migrate(url)

    async with Database.open(url) as database, open_rig(database, url, []) as rig:
        await rig.laneway.recompute_at_startup()
        for name, id in (await tenants.by_name(database)).items():
            token = await create_token(Store(database, id), "reader", Role.READ)
            rig.session.headers["Authorization"] = f"Bearer {token}"
            data = await rig.query(BOARD)
            cards = {node.pop("key"): list(node.values()) for node in data["issues"]["nodes"]}
            assert cards == {
                "RIG-1": [
                    f"Retry uploads for {name}",
                    "IN_PROGRESS",
                    ["bug"],
                    [{"key": "acme/web#1"}],
                ],
                "RIG-2": ["Rotate the keys", "QUEUED", [], []],
                "RIG-3": ["On ice", "BLOCKED", ["on ice"], []],
            }
            assert data["statusRules"] == [{"label": "on ice", "state": "BLOCKED"}]
            assert (data["formerly"], data["found"]) == ({"key": "RIG-2"}, {"totalCount": 1})
            assert data["iced"]["counts"] == {"inProgress": 0, "blocked": 1}
            assert data["hers"] == {"totalCount": 1, "nodes": [{"key": "RIG-1"}]}
            assert data["board"]["counts"] == {"inProgress": 1, "queued": 1, "blocked": 1}
