from aiohttp import web
from aiohttp.test_utils import RawTestServer

from ingest.transport.http import provider_session


async def test_a_request_goes_through_the_environments_proxy_if_there_is_one(monkeypatch):
    def saying(name):
        async def answer(_):
            return web.Response(text=name)

        return RawTestServer(answer)

    async def who_answers():
        async with provider_session() as session, session.get(provider.make_url("/")) as reply:
            return await reply.text()

    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    async with saying("provider") as provider, saying("proxy") as proxy:
        assert await who_answers() == "provider"
        monkeypatch.setenv("HTTP_PROXY", str(proxy.make_url("")))
        assert await who_answers() == "proxy"
