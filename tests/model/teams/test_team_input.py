from functools import partial

import pytest

from laneway.wiring import item_urls
from model.errors import Refused
from model.teams import team_input
from model.teams.team_input import identity

repository = partial(team_input.repository, urls=item_urls())
key_prefix = partial(team_input.key_prefix, urls=item_urls())


@pytest.mark.parametrize(
    ("clean", "typed", "expected"),
    [
        (identity, " GitHub: @Dana\r\n", "github:dana"),
        (identity, "mailto:Dana@Example.com", "dana@example.com"),
        (identity, "jira:accountid:557058:F5", "jira:accountid:557058:f5"),
        (repository, " Acme/Web/ ", "acme/web"),
        (repository, "acme/*-api", "acme/*-api"),
        (repository, "https://github.com/Acme/Web.git", "acme/web"),
        (repository, "https://github.com/acme/web/tree/main/src", "acme/web"),
        (repository, "github.com/acme/web", "acme/web"),
        (repository, "https://github.com/acme/web/pull/7/files", "acme/web"),
        (repository, "https://gitlab.com/orbit/platform/api/-/tree/main", "orbit/platform/api"),
        (repository, "git@github.com:acme/web.git", "acme/web"),
        (repository, "https://git.test/acme/shop/pulls/7", "acme/shop"),
        (repository, "https://git.test/acme/shop/src/branch/main", "acme/shop"),
        (identity, "Gitea:Dana", "gitea:dana"),
        (key_prefix, " RIG- ", "rig"),
        (key_prefix, "acme/web#", "acme/web"),
    ],
)
def test_what_people_type_is_made_clean(clean, typed, expected):
    assert clean(typed) == expected


@pytest.mark.parametrize(
    ("clean", "typed", "message"),
    [
        (identity, "dana", "is no identity"),
        (identity, "https://github.com/dana", "is no identity"),
        (identity, " ", "must not be empty"),
        (repository, "web", "is no repository"),
        (repository, "acme/w[e]b", "is no repository"),
        (repository, "a/" * 200, "at most 255"),
        (key_prefix, "RIG 7", "is no key prefix"),
    ],
)
def test_what_means_nothing_is_refused(clean, typed, message):
    with pytest.raises(Refused, match=message):
        clean(typed)
