"""Words a candidate's evidence as a sentence."""

from collections.abc import Mapping

from model.links.link import Relation
from model.teams.team import AttributionSource as Source
from model.teams.team import FallbackScope

_SENTENCES = {
    Source.NATIVE_TEAM: "It is filed under the team {native_team_key}.",
    Source.ISSUE_PROJECT: "Its project, {project}, is among the project keys of {owner_team}.",
    Source.PROJECT_OWNERSHIP: "The team owns its project, {project}.",
    Source.REPO_OWNERSHIP: "The team owns its repository, {repo_full_name}.",
    Source.ASSIGNEE_MEMBERSHIP: "Its assignee, {identity}, is a member of the team.",
    Source.LINKED_ISSUE: "It {verb} {donor_key}.",
    Source.MANUAL_FALLBACK: "A fallback covers the {noun} {scope_id}: {reason}",
    Source.UNASSIGNED: "It has no team: {reason}.",
}
_VERBS: dict[str, str] = {
    Relation.CLOSES: "closes",
    Relation.RELATES: "relates to",
    Relation.DUPLICATES: "duplicates",
}
_NOUNS: dict[str, str] = {
    FallbackScope.REPO: "repository",
    FallbackScope.PROJECT: "project",
    FallbackScope.MEMBER: "assignee",
    FallbackScope.ISSUE_KEY_PREFIX: "key prefix",
}


def sentence(source: Source, evidence: Mapping[str, str], project_name: str | None) -> str:
    return _SENTENCES[source].format(
        project=project_name,
        verb=_VERBS.get(evidence.get("dependency_type", "")),
        noun=_NOUNS.get(evidence.get("scope_type", "")),
        **evidence,
    )
