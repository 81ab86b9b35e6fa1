"""Holds what Laneway asks of GitLab's GraphQL API: what REST gives only item by item.

A query may cost 250 points, and a list of `iids` adds a twentieth of its selection for each item
asked for. That allows 100 issues at once, or 50 merge requests.
"""

from dataclasses import dataclass
from functools import cache

from gql import GraphQLRequest, gql

from ingest.providers.gitlab.kinds import ISSUE, MERGE_REQUEST, ItemKind

ISSUE_LINKS = "linkedWorkItems"
CLOSED_ISSUES = "workItemRelations"
NOTES = "notes"
COMMENTS = "comments"
STATUS = "status"
THREADS = "resolvableDiscussionsCount"
PIPELINE = "headPipeline"
SIZE = "diffStatsSummary"
_REVIEWER = "username name mergeRequestInteraction { reviewState }"

# An older server or a free edition lacks these fields. Each maps to the part that is then dropped.
PART_OF = {
    ISSUE_LINKS: ISSUE_LINKS,
    CLOSED_ISSUES: CLOSED_ISSUES,
    STATUS: STATUS,
    "category": STATUS,
    THREADS: THREADS,
    "resolvedDiscussionsCount": THREADS,
}


@dataclass(frozen=True, slots=True)
class Selection:
    """`fields` and `lists` are keyed by part. A list has its arguments and its nodes' fields."""

    connection: str
    at_once: int
    fields: dict[str, str]
    lists: dict[str, tuple[str, str]]


SELECTIONS = {
    ISSUE: Selection(
        "issues",
        100,
        {
            "duplicate": "closedAsDuplicateOf { reference(full: true) }",
            STATUS: "status { id name category }",
        },
        {ISSUE_LINKS: ("", "linkType workItem { reference(full: true) }")},
    ),
    MERGE_REQUEST: Selection(
        "mergeRequests",
        50,
        {
            PIPELINE: "headPipeline { status }",
            "approvals": "approved approvedBy { nodes { username } }",
            THREADS: "resolvableDiscussionsCount resolvedDiscussionsCount",
            SIZE: "diffStatsSummary { additions deletions fileCount }",
        },
        {
            "reviewers": ("", _REVIEWER),
            CLOSED_ISSUES: ("types: [CLOSES]", "workItem { reference(full: true) }"),
            NOTES: ("filter: ALL_NOTES", "body system createdAt author { username bot }"),
        },
    ),
}


@cache
def details(kind: ItemKind, without: frozenset[str]) -> GraphQLRequest:
    """Build a query in which each nested list takes its cursor in a variable of its own name."""
    selection = SELECTIONS[kind]
    lists = {name: each for name, each in selection.lists.items() if name not in without}
    # Comments share a list with system notes, since a query could not afford two.
    if COMMENTS in without and NOTES in lists:
        lists[NOTES] = "filter: ONLY_ACTIVITY", lists[NOTES][1]
    plain = " ".join(text for name, text in selection.fields.items() if name not in without)
    cursors = " ".join(f"${name}: String" for name in lists)
    nested = "\n".join(
        f"{name}({arguments} after: ${name})"
        f" {{ nodes {{ {fields} }} pageInfo {{ hasNextPage endCursor }} }}"
        for name, (arguments, fields) in lists.items()
    )
    return gql(f"""
query {kind.name}Details($path: ID!, $iids: [String!]!, $first: Int!, {cursors}) {{
  project(fullPath: $path) {{
    userPermissions {{ readCommitStatus }}
    {selection.connection}(iids: $iids, first: $first) {{
      nodes {{ iid {plain} {nested} }}
      pageInfo {{ hasNextPage endCursor }}
    }}
  }}
}}
""")


@cache
def open_merge_requests(holder: str, counts_threads: bool) -> GraphQLRequest:
    """Query what can change with no new update time. `holder` is `group` or `project`."""
    fields = SELECTIONS[MERGE_REQUEST].fields
    below = "includeSubgroups: true" if holder == "group" else ""
    return gql(f"""
query OpenMergeRequests($path: ID!, $first: Int!, $after: String) {{
  {holder}(fullPath: $path) {{
    mergeRequests(state: opened, first: $first, after: $after, {below}) {{
      nodes {{
        id draft diffHeadSha conflicts detailedMergeStatus mergeStatusEnum
        {fields[PIPELINE]} {fields["approvals"]}
        {fields[THREADS] if counts_threads else "userNotesCount"}
        reviewers {{ nodes {{ {_REVIEWER} }} }}
      }}
      pageInfo {{ hasNextPage endCursor }}
    }}
  }}
}}
""")


# A hundred discussions cost six times their selection, so this many issues cost 235 points.
ACTIVITIES_AT_ONCE = 50


@cache
def activity(newest_first: bool) -> GraphQLRequest:
    """Query a hundred entries of each issue's activity.

    Only a work item's discussions include label and state events; its notes and an issue's own
    discussions do not. They page only forwards, and an older server cannot sort them.
    """
    order = "sort: CREATED_DESC" if newest_first else ""
    return gql(f"""
query Activity($path: ID!, $iids: [String!]!, $first: Int!) {{
  project(fullPath: $path) {{
    items: workItems(iids: $iids, first: $first) {{
      nodes {{
        iid
        widgets {{
          ... on WorkItemWidgetNotes {{
            discussions(filter: ONLY_ACTIVITY, first: 100, {order}) {{
              nodes {{ notes {{ nodes {{ body createdAt }} }} }}
              pageInfo {{ hasNextPage }}
            }}
          }}
        }}
      }}
      pageInfo {{ hasNextPage }}
    }}
  }}
}}
""")


PARENTS = gql("""
query Parents($path: ID!, $iids: [String!]!, $first: Int!) {
  project(fullPath: $path) {
    items: workItems(iids: $iids, first: $first) {
      nodes { iid widgets { ... on WorkItemWidgetHierarchy { parent { id project { id } } } } }
      pageInfo { hasNextPage }
    }
  }
}
""")

# GitLab takes up to fifty paths.
PROJECTS_AT_ONCE = {"ids": 100, "fullPaths": 50}
PROJECTS = gql("""
query Projects($ids: [ID!], $fullPaths: [String!], $first: Int!) {
  projects(ids: $ids, fullPaths: $fullPaths, first: $first) { nodes { id fullPath archived } }
}
""")


@cache
def note_edits(kind: ItemKind) -> GraphQLRequest:
    """Query who edited each comment. `lastEditedBy` is null unless the text was changed."""
    return gql(f"""
query NoteEdits($path: ID!, $iid: String!, $after: String) {{
  project(fullPath: $path) {{
    item: {"issue" if kind is ISSUE else "mergeRequest"}(iid: $iid) {{
      notes(filter: ONLY_COMMENTS, after: $after) {{
        nodes {{ id lastEditedAt lastEditedBy {{ id username name }} }}
        pageInfo {{ hasNextPage endCursor }}
      }}
    }}
  }}
}}
""")
