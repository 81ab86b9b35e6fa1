import pytest

from laneway.settings import load
from model.errors import Refused

SECRET = {"OIDC_CLIENT_SECRET": "made-up-secret"}
WHOLE = {"oidc_issuer": "https://id.acme.test", "oidc_client_id": "laneway"}


def oidc(given, environment=SECRET):
    settings = load(given, environment, default_file=None)
    return settings.general.oidc(settings.environment)


def test_other_case_and_spaces_give_the_same_settings():
    typed = {"oidc_issuer": " HTTPS://ID.acme.test/ ", "oidc_members": "*@Acme.test, GROUP: A b"}
    plain = oidc(WHOLE | {"oidc_members": ["acme.test", "group:a b"]})
    assert oidc(WHOLE | typed) == plain
    assert "made-up" not in repr(plain)
    assert oidc({}) is None


@pytest.mark.parametrize(
    ("given", "environment", "said"),
    [
        ({"oidc_members": "acme.test"}, SECRET, "oidc_members is set, and oidc_issuer is not"),
        ({"oidc_issuer": "https://id.acme.test"}, SECRET, "set oidc_client_id"),
        (WHOLE, {}, "set the variable OIDC_CLIENT_SECRET"),
        (WHOLE | {"oidc_issuer": "http://id.acme.test"}, SECRET, "https address"),
        (WHOLE | {"oidc_issuer": "https://a:b@id.acme.test"}, SECRET, "https address"),
        (WHOLE | {"oidc_admins": "dana"}, SECRET, "'dana' is no domain, address or group"),
        (WHOLE | {"oidc_members": "*"}, SECRET, "is no domain"),
    ],
)
def test_a_set_up_that_is_half_done_is_refused(given, environment, said):
    with pytest.raises(Refused, match=said):
        oidc(given, environment)


def test_the_secret_is_refused_in_the_file(tmp_path):
    (file := tmp_path / "laneway.toml").write_text('oidc_client_secret = "made-up"')
    with pytest.raises(Refused, match="set the variable OIDC_CLIENT_SECRET instead"):
        load({}, {}, default_file=file)
