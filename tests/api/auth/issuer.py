"""An OpenID Connect issuer that can be made to say what no real one should."""

import hashlib
import secrets
import time
from base64 import urlsafe_b64encode
from contextlib import asynccontextmanager

import aiohttp
from aiohttp import web
from aiohttp.test_utils import TestServer
from joserfc import jwt
from joserfc.jwk import ECKey
from yarl import URL

CLIENT_ID, SECRET = "laneway", "made-up-client-secret"


class Issuer:
    def __init__(self):
        self.key = self.signing_key = ECKey.generate_key("P-256", {"kid": "one"})
        self.userinfo = {}
        self._codes = {}

    def authorize(self, location, claims):
        """Return the query that a browser would bring back from this address."""
        asked = URL(location).query
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        self._codes[code := secrets.token_hex(8)] = asked, claims
        return {"code": code, "state": asked["state"]}

    async def describe(self, _):
        paths = {"authorization": "authorize", "token": "token", "userinfo": "userinfo"}
        return web.json_response(
            {
                "issuer": self.url,
                "jwks_uri": f"{self.url}/keys",
                "id_token_signing_alg_values_supported": ["ES256"],
                **{f"{name}_endpoint": f"{self.url}/{path}" for name, path in paths.items()},
            }
        )

    async def keys(self, _):
        return web.json_response({"keys": [self.key.as_dict(private=False)]})

    async def token(self, request):
        form, sent = await request.post(), request.headers["Authorization"]
        if sent != aiohttp.encode_basic_auth(CLIENT_ID, SECRET):
            return web.json_response({"error": "invalid_client"}, status=401)
        if form["code"] not in self._codes:
            return web.json_response({"error": "invalid_grant"}, status=400)
        asked, claims = self._codes.pop(form["code"])
        proof = urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        assert proof.decode().rstrip("=") == asked["code_challenge"]
        assert form["redirect_uri"] == asked["redirect_uri"]
        now = int(time.time())
        usual = {"iss": self.url, "aud": CLIENT_ID, "iat": now, "exp": now + 60}
        header = {"alg": "ES256", "kid": "one"}
        signed = jwt.encode(header, usual | {"nonce": asked["nonce"]} | claims, self.signing_key)
        return web.json_response({"access_token": "a", "token_type": "Bearer", "id_token": signed})

    async def tell(self, _):
        return web.json_response(self.userinfo)


@asynccontextmanager
async def running_issuer():
    issuer, application = Issuer(), web.Application()
    application.router.add_get("/.well-known/openid-configuration", issuer.describe)
    application.router.add_get("/keys", issuer.keys)
    application.router.add_post("/token", issuer.token)
    application.router.add_get("/userinfo", issuer.tell)
    async with TestServer(application, host="127.0.0.1") as server:
        issuer.url = f"http://127.0.0.1:{server.port}"
        yield issuer
