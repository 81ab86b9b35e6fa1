"""Holds everything that Laneway asks of GitHub.

A query is cut off after ten seconds. So items come with the start of each nested list, and the rare
longer lists are read afterwards, many at a time.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

from gql import GraphQLRequest, gql

from ingest.providers.github.partial import ISSUE_FIELD_VALUES, PROJECT_ITEMS, SIZE, TIMELINE
from ingest.providers.github.planning import DUE_DATES, ESTIMATES, ITERATIONS, alias_of
from model.items.item import History

COST = "rateLimit { cost }"
PAGE_INFO = "pageInfo { hasNextPage endCursor }"
_REPOSITORY = "id databaseId nameWithOwner"
NAMED = f"id number updatedAt repository {{ {_REPOSITORY} }}"
_OTHER_ISSUE = "nodes { number repository { nameWithOwner } }"
_CHECK = """nodes {
  __typename
  ... on StatusContext { context state createdAt }
  ... on CheckRun {
    name status conclusion startedAt
    checkSuite { id app { slug } workflowRun { event workflow { name } } }
  }
}"""


@dataclass(frozen=True, slots=True)
class Nested:
    """This is a list at `path` in the type `on`. An object comes with its `first` rows."""

    on: str
    path: tuple[str, ...]
    rows: str
    first: int = 0
    arguments: str = ""

    def selection(self, paging: str) -> str:
        *parents, name = self.path
        text = f"{name}({paging} {self.arguments}) {{ {self.rows} {PAGE_INFO} }}"
        return f"{parents[0]} {{ {text} }}" if parents else text


# A team's fields would need `read:org`, so a reviewer who is no user stays unnamed.
_REVIEWER = "requestedReviewer { __typename ... on User { login } }"
_VERDICT = "nodes { author { login } state submittedAt }"
_REVIEW = "nodes { author { __typename login } state submittedAt }"
_SUBMITTED = "states: [COMMENTED, APPROVED, CHANGES_REQUESTED, DISMISSED]"
ITEM_LISTS = (
    *(Nested(on, ("labels",), "nodes { name }", 20) for on in ("Issue", "PullRequest")),
    *(Nested(on, ("assignees",), "nodes { login }", 10) for on in ("Issue", "PullRequest")),
    *(Nested("Issue", (name,), _OTHER_ISSUE, 10) for name in ("blockedBy", "blocking")),
    Nested("PullRequest", ("closingIssuesReferences",), _OTHER_ISSUE, 10),
    Nested("PullRequest", ("latestOpinionatedReviews",), _VERDICT, 10, "writersOnly: true"),
    Nested("PullRequest", ("reviews",), _REVIEW, 100, _SUBMITTED),
    Nested("PullRequest", ("reviewRequests",), f"totalCount nodes {{ {_REVIEWER} }}", 20),
    Nested("PullRequest", ("reviewThreads",), "nodes { isResolved }", 50),
    Nested("PullRequest", ("comments",), "nodes { body author { __typename login } }", 20),
    Nested("PullRequest", ("statusCheckRollup", "contexts"), _CHECK, 50),
)
MEMBERS = Nested("Team", ("members",), "nodes { login }", arguments="membership: IMMEDIATE")
HOLDINGS = Nested("Team", ("repositories",), "edges { permission node { nameWithOwner } }")

_COMMON = f"""
    __typename {NAMED} url title body createdAt closedAt author {{ __typename login }}
    milestone {{ title dueOn closed }}
"""
# The two types' `state` are different enums, which one selection may not mix.
_FIELDS = {
    "Issue": "issueState: state stateReason",
    "PullRequest": """
        state isDraft mergedAt headRefName headRefOid baseRefName
        ... @include(if: $size) { additions deletions changedFiles mergeable }
        reviewDecision statusCheckRollup { state }
    """,
}
# A list of an entry's values would cost as much again for each project. One by its name is free.
_PROJECT_VALUES = " ".join(
    f'{alias_of(name)}: fieldValueByName(name: "{name}")'
    f" {{ ... on ProjectV2ItemField{type}Value {{ {fields} }} }}"
    for names, type, fields in (
        (ITERATIONS, "Iteration", "title startDate duration"),
        (ESTIMATES, "Number", "number"),
        (DUE_DATES, "Date", "date"),
    )
    for name in names
)
_NEWER_FIELDS = {
    "issueType": "issueType { name }",
    "parent": "parent { id }",
    PROJECT_ITEMS: f"""{PROJECT_ITEMS}(first: 10) {{
        nodes {{ isArchived project {{ id number title closed resourcePath }} {_PROJECT_VALUES} }}
    }}""",
    ISSUE_FIELD_VALUES: f"""{ISSUE_FIELD_VALUES}(first: 50) {{ nodes {{
        ... on IssueFieldNumberValue {{
          number: value field {{ ... on IssueFieldNumber {{ name }} }}
        }}
        ... on IssueFieldDateValue {{ date: value field {{ ... on IssueFieldDate {{ name }} }} }}
    }} }}""",
}
# An Enterprise Server may be too old to have these fields of an issue.
NEWER = frozenset({*_NEWER_FIELDS, "blockedBy", "blocking"})
_EVENTS = {
    "Issue": {
        "LABELED": "label { name }",
        "UNLABELED": "label { name }",
        **dict.fromkeys(("ASSIGNED", "UNASSIGNED", "CLOSED", "REOPENED"), ""),
    },
    "PullRequest": {"REVIEW_REQUESTED": _REVIEWER},
}
# One list gives both a pull request's first request and its latest, since a second would cost more.
_MOST_EVENTS = {"Issue": History.MOST_TRANSITIONS, "PullRequest": 100}
# GitHub silently cuts timelines short in a query for sixty issues or more.
TIMELINES_AT_ONCE = 40
# These cannot be null, so GitHub nulls the whole pull request when it cannot work one out.
SIZE_FIELDS = (SIZE, "deletions", "changedFiles", "mergeable")
_SIZE = "$size: Boolean! = true"
# Each type has a list in a repository, with that list's own variables and arguments.
_LISTS = {
    "Issue": ("issues", "$states: [IssueState!], $filter: IssueFilters", "filterBy: $filter"),
    "PullRequest": ("pullRequests", "$states: [PullRequestState!]", ""),
}


def list_name(type: str) -> str:
    return _LISTS[type][0]


def _timeline(type: str) -> str:
    events = _EVENTS[type]
    rows = " ".join(
        f"... on {name.title().replace('_', '')}Event {{ createdAt {fields} }}"
        for name, fields in events.items()
    )
    types = ", ".join(f"{name}_EVENT" for name in events)
    return (
        f"{TIMELINE}: timelineItems(last: {_MOST_EVENTS[type]}, itemTypes: [{types}])"
        f" {{ nodes {{ __typename {rows} }} pageInfo {{ hasPreviousPage }} }}"
    )


def _fragment(type: str, lacking: frozenset[str]) -> str:
    parts = {
        each.path[0]: each.selection(f"first: {each.first}")
        for each in ITEM_LISTS
        if each.on == type
    }
    parts |= _NEWER_FIELDS if type == "Issue" else {}
    parts[TIMELINE] = _timeline(type)
    asked = [text for name, text in parts.items() if name not in lacking]
    return f"fragment Whole{type} on {type} {{ {_COMMON} {_FIELDS[type]} {' '.join(asked)} }}"


def _fragments(lacking: frozenset[str]) -> str:
    return " ".join(_fragment(type, lacking) for type in _FIELDS)


def _listing(operation: str, type: str, row: str, more_variables: str = "") -> str:
    name, variables, arguments = _LISTS[type]
    variables = f"{variables}, {more_variables}"
    return f"""
    query {operation}($owner: String!, $name: String!, $first: Int!, $after: String, {variables}) {{
      repository(owner: $owner, name: $name) {{
        {_REPOSITORY}
        {name}(
          first: $first, after: $after, states: $states, {arguments}
          orderBy: {{ field: UPDATED_AT, direction: DESC }}
        ) {{ nodes {{ {row} }} {PAGE_INFO} }}
      }}
      {COST}
    }}"""


@cache
def whole_listing(type: str, lacking: frozenset[str]) -> GraphQLRequest:
    """Build the query, without the fields in `lacking`."""
    listing = _listing(f"List{type}s", type, f"...Whole{type}", "" if type == "Issue" else _SIZE)
    return gql(listing + _fragment(type, lacking))


@cache
def named_listing(type: str) -> GraphQLRequest:
    return gql(_listing(f"List{type}Ids", type, NAMED))


@cache
def issues_by_id(lacking: frozenset[str]) -> GraphQLRequest:
    """Build a query for issues alone, which pays for none of a pull request's lists."""
    return gql(
        f"query ReadIssues($ids: [ID!]!) {{ nodes(ids: $ids) {{ ...WholeIssue }} {COST} }}"
        + _fragment("Issue", lacking)
    )


@cache
def by_id(lacking: frozenset[str]) -> GraphQLRequest:
    return gql(
        f"query ReadById($ids: [ID!]!, {_SIZE})"
        f" {{ nodes(ids: $ids) {{ ...WholeIssue ...WholePullRequest }} {COST} }}"
        + _fragments(lacking)
    )


@lru_cache(maxsize=16)
def by_key(count: int, lacking: frozenset[str]) -> GraphQLRequest:
    """Build a query whose items come as `at0`, `at1` and so on."""
    variables = (f"$owner{n}: String!, $name{n}: String!, $number{n}: Int!" for n in range(count))
    items = (
        f"at{n}: repository(owner: $owner{n}, name: $name{n})"
        f" {{ issueOrPullRequest(number: $number{n}) {{ ...WholeIssue ...WholePullRequest }} }}"
        for n in range(count)
    )
    return gql(
        f"query ReadByKey({', '.join(variables)}, {_SIZE}) {{ {' '.join(items)} {COST} }}"
        + _fragments(lacking)
    )


@lru_cache(maxsize=32)
def more_of(nested: Nested, count: int) -> GraphQLRequest:
    """Query the next page of that list in `count` objects, which come as `at0` and so on."""
    variables = (f"$id{n}: ID!, $after{n}: String" for n in range(count))
    pages = (
        f"at{n}: node(id: $id{n})"
        f" {{ ... on {nested.on} {{ {nested.selection(f'first: 100, after: $after{n}')} }} }}"
        for n in range(count)
    )
    return gql(f"query More({', '.join(variables)}) {{ {' '.join(pages)} {COST} }}")


def _in_repositories(
    operation: str, count: int, selection: str, more_variables: str = ""
) -> GraphQLRequest:
    """Build a query whose repositories come as `at0`, `at1` and so on."""
    variables = (f"$owner{n}: String!, $name{n}: String!" for n in range(count))
    fields = (
        f"at{n}: repository(owner: $owner{n}, name: $name{n}) {{ ...Asked }}" for n in range(count)
    )
    return gql(
        f"query {operation}({', '.join(variables)}, {more_variables})"
        f" {{ {' '.join(fields)} {COST} }}"
        f" fragment Asked on Repository {{ {_REPOSITORY} isArchived {selection} }}"
    )


@lru_cache(maxsize=8)
def repositories(count: int) -> GraphQLRequest:
    return _in_repositories("FindRepositories", count, "")


@lru_cache(maxsize=8)
def latest_changes(count: int) -> GraphQLRequest:
    """Query two lists of each repository, which cost a fiftieth of a point at any length."""
    order = "orderBy: { field: UPDATED_AT, direction: DESC }"
    rows = "{ nodes { id number updatedAt } pageInfo { hasNextPage } }"
    lists = (
        f"issues(first: 25, filterBy: {{ since: $since }}, {order}) {rows}"
        f" pullRequests(first: 10, {order}) {rows}"
    )
    return _in_repositories("ListChanges", count, lists, "$since: DateTime!")


def _of_nodes(operation: str, selection: str) -> GraphQLRequest:
    return gql(f"query {operation}($ids: [ID!]!) {{ nodes(ids: $ids) {{ {selection} }} {COST} }}")


def _on_pull(selection: str) -> str:
    return f"... on PullRequest {{ id {selection} }}"


# Its two lists cost a fiftieth of a point for each pull request.
PULL_SUMMARIES = _of_nodes(
    "ProbePulls",
    _on_pull(f"""
        state isDraft headRefOid mergeable reviewDecision statusCheckRollup {{ state }}
        latestOpinionatedReviews(first: 100, writersOnly: true) {{ {_VERDICT} {PAGE_INFO} }}
        reviewThreads(first: 100) {{ nodes {{ isResolved }} {PAGE_INFO} }}
    """),
)
PULL_CHECKS = _of_nodes(
    "ProbeChecks",
    _on_pull(f"statusCheckRollup {{ state contexts(first: 100) {{ {_CHECK} {PAGE_INFO} }} }}"),
)
PULL_LINKS = _of_nodes(
    "ProbeLinks",
    _on_pull(f"""
        closingIssuesReferences(first: 100) {{ {_OTHER_ISSUE} {PAGE_INFO} }}
        reviewRequests(first: 100) {{ totalCount nodes {{ {_REVIEWER} }} }}
    """),
)
PULL_CONFLICTS = _of_nodes("ProbeConflicts", _on_pull("mergeable"))
MERGE_STATES = _of_nodes("MergeStates", _on_pull("mergeable mergeStateStatus"))
EXISTING = _of_nodes("Existing", f"... on Issue {{ {NAMED} }} ... on PullRequest {{ {NAMED} }}")

ISSUE_FIELDS = gql('query IssueFields { __type(name: "Issue") { fields { name } } }')

OWNERS_PROJECTS = gql("""
query OwnersProjects($owner: String!) {
  repositoryOwner(login: $owner) {
    ... on ProjectV2Owner { listed: projectsV2(first: 20) { nodes { id title } } }
  }
}""")

OWNERS_ISSUE_FIELDS = gql("""
query OwnersIssueFields($owner: String!) {
  repositoryOwner(login: $owner) {
    ... on Organization {
      listed: issueFields(first: 100) {
        nodes { ... on IssueFieldNumber { name } ... on IssueFieldDate { name } }
      }
    }
  }
}""")

VIEWER = gql("query Viewer { viewer { login } }")

REPOSITORY = gql(f"""
query Repository($owner: String!, $name: String!) {{
  repository(owner: $owner, name: $name) {{ {_REPOSITORY} isArchived }}
}}""")

REPOSITORIES = gql(f"""
query Repositories($owner: String!, $after: String) {{
  repositoryOwner(login: $owner) {{
    repositories(first: 100, after: $after, ownerAffiliations: [OWNER], isArchived: false) {{
      nodes {{ {_REPOSITORY} }} {PAGE_INFO}
    }}
  }}
}}""")

OWN_REPOSITORIES = gql(f"""
query OwnRepositories($after: String) {{
  viewer {{
    repositories(
      first: 100, after: $after, isArchived: false,
      affiliations: [OWNER, COLLABORATOR, ORGANIZATION_MEMBER],
      ownerAffiliations: [OWNER, COLLABORATOR, ORGANIZATION_MEMBER]
    ) {{ nodes {{ {_REPOSITORY} }} {PAGE_INFO} }}
  }}
}}""")

TEAMS = gql(f"""
query Teams($owner: String!, $after: String) {{
  organization(login: $owner) {{
    teams(first: 100, after: $after) {{ nodes {{ id slug name description }} {PAGE_INFO} }}
  }}
}}""")
