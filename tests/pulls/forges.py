"""The three forges, as hosts of an agent's code."""

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from tests.gitea.code_host import GiteaCodeHost

FORGES = ("gitea", "github", "gitlab")


def forge_named(name, request):
    if name == "gitea":
        return GiteaCodeHost(request.getfixturevalue("gitea_server"))
    return {"github": GitHubSimulator, "gitlab": GitLabSimulator}[name]()
