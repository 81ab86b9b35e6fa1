"""Knows the files that tell a CI system what to run, and with which secrets."""

import re

_FOLDERS = (
    r"\.(?:github|gitea|forgejo)/(?:workflows|actions)",
    r"\.gitlab/ci",
    r"\.(?:gitlab-ci|circleci|buildkite|woodpecker|teamcity|semaphore|tekton|azure-pipelines)",
)
# A link in the place of one of these could lead a CI system to any other folder.
_PARENTS = r"\.(?:github|gitea|forgejo|gitlab)"
_FILES = (
    r"(?:[^/]*\.)?gitlab-ci(?:[.-][^/]*)?\.ya?ml",
    r"jenkinsfile(?:\.[^/]*)?",
    r"(?:azure-pipelines|cloudbuild|buildspec)(?:[.-][^/]*)?\.ya?ml",
    r"(?:bitbucket-pipelines|\.?appveyor|\.travis|\.woodpecker|\.cirrus)\.ya?ml",
    r"\.drone\.(?:ya?ml|jsonnet|star)",
)
_DEFINITION = re.compile(
    rf"{_PARENTS}|(?:{'|'.join(_FOLDERS)})(?:/.*)?|(?:.*/)?(?:{'|'.join(_FILES)})",
    re.IGNORECASE | re.DOTALL,
)


def is_ci_definition(path: str) -> bool:
    return bool(_DEFINITION.fullmatch(path))
