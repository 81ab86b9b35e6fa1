"""Declares the settings of sign-in by OpenID Connect, and checks that they go together."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, BaseModel, StringConstraints
from yarl import URL

from api.auth.oidc_settings import OidcSettings
from laneway.secret_variables import OIDC_CLIENT_SECRET
from laneway.values import Duration, Entries, checked_name
from model.access.admission import Admission, parse_entry
from model.access.exposure import is_loopback
from model.errors import Refused
from model.store.access.tenants import BOOTSTRAP

NOBODY_ADMITTED = "nobody can sign in: list domains, addresses or groups in oidc_members"


def _issuer(given: str) -> str:
    text = given.rstrip("/").removesuffix("/.well-known/openid-configuration")
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    is_safe = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
    if not (is_safe and url.host) or url.user or url.password or url.query or url.fragment:
        raise ValueError("write the issuer's https address, such as https://accounts.google.com")
    return str(url).rstrip("/")


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Listed = Annotated[Entries, AfterValidator(lambda given: tuple(map(parse_entry, given)))]


class SignInSettings(BaseModel):
    oidc_issuer: Annotated[_Text, AfterValidator(_issuer)] | None = None
    oidc_client_id: _Text | None = None
    oidc_members: _Listed = ()
    oidc_admins: _Listed = ()
    oidc_tenant: _Text = BOOTSTRAP
    oidc_groups_claim: _Text = "groups"
    oidc_session_lifetime: Duration = timedelta(days=1)

    def oidc(self, environment: Mapping[str, str], *, signs_in: bool = True) -> OidcSettings | None:
        """Raise `Refused` where the set-up is half done, since the server would then stay open.

        A process that `signs_in` nobody needs no secret.
        """
        if not self.oidc_issuer:
            if given := sorted(self.model_fields_set & set(SignInSettings.model_fields)):
                raise Refused(f"{given[0]} is set, and oidc_issuer is not; set both, or neither")
            return None
        if not self.oidc_client_id:
            raise Refused("oidc_issuer is set, so set oidc_client_id too")
        if not (secret := environment.get(OIDC_CLIENT_SECRET, "")) and signs_in:
            raise Refused(f"oidc_issuer is set, so set the variable {OIDC_CLIENT_SECRET} too")
        lists = frozenset(self.oidc_members), frozenset(self.oidc_admins)
        return OidcSettings(
            client_id=self.oidc_client_id,
            client_secret=secret,
            tenant=checked_name(self.oidc_tenant),
            groups_claim=self.oidc_groups_claim,
            admission=Admission(self.oidc_issuer, *lists, self.oidc_session_lifetime),
        )
