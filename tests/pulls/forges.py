"""The three forges, as hosts of an agent's code."""

from fixtures.github import GitHubSimulator
from fixtures.gitlab import GitLabSimulator
from tests.gitea.code_host import GiteaCodeHost

FORGES = ("gitea", "github", "gitlab")


def forge_named(name, request):
    if name == "gitea":
        return GiteaCodeHost(request.getfixturevalue("gitea_server"))
    return {"github": GitHubSimulator, "gitlab": GitLabSimulator}[name]()


def git_credentials(forges):
    """Gives the variables with which a runner's git, and nothing else, can push."""
    variables = {"GIT_CONFIG_COUNT": str(len(forges))}
    for number, forge in enumerate(forges):
        variables[f"GIT_CONFIG_KEY_{number}"] = f"credential.{forge.url}.helper"
        answer = f"printf 'username=ryo\\npassword={forge.git_password}\\n'"
        variables[f"GIT_CONFIG_VALUE_{number}"] = f"!{answer} #"
    return variables
