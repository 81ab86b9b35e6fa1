from laneway.migrate import migrate
from model.store.db.database import Database
from tests.rig import open_rig
from tests.upgrade.test_from_0004 import sign_in

VIEWER = "{ viewer { name role accounts isPerson } }"


async def test_older_tokens_keep_their_roles_belong_to_nobody_and_never_expire(stored_at):
    url, everything = await stored_at("0004")
    await migrate(url)
    async with Database.open(url) as database, open_rig(database, everything, []) as rig:
        for name, role in (("admin", "ADMIN"), ("reader", "READ")):
            sign_in(rig, "second", name)
            viewer = (await rig.query(VIEWER))["viewer"]
            assert viewer == {"name": name, "role": role, "accounts": [], "isPerson": False}
        sign_in(rig, "second", "former")
        assert "valid token" in (await rig.post(VIEWER))["error"]
        assert not await rig.sql("SELECT FROM token WHERE expires_at IS NOT NULL")
