"""Each provider's list of scopes is read to its end."""

import pytest

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from fixtures.jira import JiraSimulator
from fixtures.linear import LinearSimulator
from tests.rig import settings_of
from tests.support import running


async def visible_at(simulator, http_context):
    plugin, settings = settings_of(simulator)
    return [each.repo for each in await plugin.connect(settings, http_context).visible_scopes()]


@pytest.mark.parametrize("kind", [LinearSimulator, GitHubSimulator, GitLabSimulator, JiraSimulator])
async def test_every_page_is_read(kind, http_context):
    async with running(kind()) as simulator:
        simulator.page_cap = 2
        assert sorted(await visible_at(simulator, http_context)) == sorted(simulator.scope_names)


async def test_gitea_lists_an_organisations_repositories_but_not_the_archived(gitea, http_context):
    async with running(gitea):
        gitea.set_archived_scope(gitea.scope_names[2], True)
        visible = await visible_at(gitea, http_context)
    assert [name for name in gitea.scope_names if name in visible] == [*gitea.scope_names[:2]]
