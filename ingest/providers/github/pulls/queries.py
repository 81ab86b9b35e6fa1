"""Holds the queries and the mutation for agents' pull requests."""

from gql import GraphQLRequest, gql

from ingest.providers.github.queries import COST, NAMED, PAGE_INFO, Nested
from ingest.providers.github.tickets.queries import EDITS, first_rows, mutation, text_fields

_TEXT = f"__typename id isMinimized {text_fields(html=False)}"
_CHECK = """nodes {
  ... on StatusContext { context state createdAt description targetUrl }
  ... on CheckRun {
    name conclusion startedAt title summary detailsUrl permalink
    checkSuite { id app { slug } workflowRun { event workflow { name } } }
    annotations(first: 20) { nodes { annotationLevel path message location { start { line } } } }
  }
}"""

THREAD_COMMENTS = Nested(
    "PullRequestReviewThread", ("comments",), f"nodes {{ {_TEXT} state publishedAt }}", 20
)
_THREAD = f"id isResolved isOutdated path line originalLine {first_rows(THREAD_COMMENTS)}"
ACTIVITY_LISTS = (
    Nested("PullRequest", ("comments",), f"nodes {{ {_TEXT} }}", 100),
    Nested(
        "PullRequest", ("reviews",), f"nodes {{ {_TEXT} state submittedAt commit {{ oid }} }}", 100
    ),
    Nested("PullRequest", ("reviewThreads",), f"nodes {{ {_THREAD} }}", 50),
    Nested("PullRequest", ("statusCheckRollup", "contexts"), _CHECK, 50),
)
TEXT_EDITS = tuple(
    Nested(on, ("userContentEdits",), EDITS)
    for on in ("IssueComment", "PullRequestReview", "PullRequestReviewComment")
)

_OPENED = f"{NAMED} url state body isCrossRepository"


def _in_repository(operation: str, variables: str, selection: str) -> GraphQLRequest:
    return gql(f"""
    query {operation}($owner: String!, $name: String!, {variables}) {{
      viewer {{ login }}
      repository(owner: $owner, name: $name) {{ id databaseId nameWithOwner {selection} }}
      {COST}
    }}""")


VISIBILITY = _in_repository("Visibility", "", "visibility")

PULLS_FROM = _in_repository(
    "PullsFrom",
    "$branch: String!, $after: String",
    f"""pullRequests(
      headRefName: $branch, first: 25, after: $after
      orderBy: {{ field: CREATED_AT, direction: DESC }}
    ) {{ nodes {{ {_OPENED} }} {PAGE_INFO} }}""",
)

ACTIVITY = _in_repository(
    "PullActivity",
    "$number: Int!",
    f"""pullRequest(number: $number) {{
      id state url headRefOid baseRefName mergeable {first_rows(*ACTIVITY_LISTS)}
    }}""",
)

MERGEABLE = gql("""
query Mergeable($id: ID!) { node(id: $id) { ... on PullRequest { headRefOid mergeable } } }""")

CREATE = mutation("createPullRequest", f"pullRequest {{ {_OPENED} }}")
