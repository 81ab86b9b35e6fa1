"""Holds everything that Laneway asks of Linear.

A query may cost 10,000 points, and a connection multiplies its children by `first`. So issues come
with the first few of each nested list, and the rare longer lists are read afterwards.
"""

from gql import gql

PAGE_SIZE = 125
# A page takes at most this many, which is cheap where its rows are only names.
NAMES_AT_ONCE = 250
LONG_LISTS_AT_ONCE = 15
NESTED = ("labels", "attachments", "relations", "inverseRelations")
# This many of an open issue's latest history entries are read, whichever way the issue is.
HISTORY_ENTRIES = 50
# A cut history is read again: so many entries, for so many issues at once. Most end at the first.
HISTORY_ROUNDS = ((10, PAGE_SIZE), (HISTORY_ENTRIES, 30))


def history_with(issues: int) -> int:
    """Return how many entries to ask for with the issues, so that a few take only one request."""
    return HISTORY_ENTRIES if issues <= 5 else 10 if issues <= 70 else 1


_HISTORY = """
fragment History on IssueHistoryConnection {
  nodes {
    createdAt toStateId fromState { id name type } addedLabels { name } removedLabels { name }
  }
  pageInfo { hasNextPage }
}
"""

_LISTS = """
fragment Labels on IssueLabelConnection { nodes { name } pageInfo { hasNextPage endCursor } }
fragment Attachments on AttachmentConnection {
  nodes { url sourceType metadata }
  pageInfo { hasNextPage endCursor }
}
fragment Outgoing on IssueRelationConnection {
  nodes { type relatedIssue { identifier } }
  pageInfo { hasNextPage endCursor }
}
fragment Incoming on IssueRelationConnection {
  nodes { type issue { identifier } }
  pageInfo { hasNextPage endCursor }
}
"""

ISSUES = gql(
    """
query Issues($filter: IssueFilter!, $first: Int!, $after: String, $history: Int!) {
  issues(filter: $filter, first: $first, after: $after, includeArchived: true, orderBy: updatedAt) {
    nodes {
      id number previousIdentifiers url title description priority trashed estimate dueDate
      createdAt updatedAt startedAt completedAt canceledAt archivedAt
      team { id key }
      state { id name type }
      project { id slugId name }
      parent { id }
      cycle { number name startsAt endsAt completedAt }
      creator { displayName app }
      assignee { id name email }
      delegate { id name email }
      labels(first: 10) { ...Labels }
      attachments(first: 5) { ...Attachments }
      relations(first: 3) { ...Outgoing }
      inverseRelations(first: 3) { ...Incoming }
      history(first: $history) { ...History }
    }
    pageInfo { hasNextPage endCursor }
  }
}
"""
    + _LISTS
    + _HISTORY
)

HISTORIES = gql(
    """
query Histories($ids: [ID!]!, $first: Int!, $history: Int!) {
  issues(filter: { id: { in: $ids } }, first: $first, includeArchived: true) {
    nodes { id history(first: $history) { ...History } }
  }
}
"""
    + _HISTORY
)

LONG_LISTS = gql(
    """
query LongLists(
  $ids: [ID!]!, $first: Int!,
  $labels: String, $attachments: String, $relations: String, $inverseRelations: String
) {
  issues(filter: { id: { in: $ids } }, first: $first, includeArchived: true) {
    nodes {
      id
      labels(first: 50, after: $labels) { ...Labels }
      attachments(first: 50, after: $attachments) { ...Attachments }
      relations(first: 50, after: $relations) { ...Outgoing }
      inverseRelations(first: 50, after: $inverseRelations) { ...Incoming }
    }
  }
}
"""
    + _LISTS
)

ISSUE_IDS = gql("""
query IssueIds($filter: IssueFilter!, $first: Int!, $after: String, $archived: Boolean) {
  issues(
    filter: $filter, first: $first, after: $after, includeArchived: $archived, orderBy: updatedAt
  ) {
    nodes { id number updatedAt archivedAt team { id key } }
    pageInfo { hasNextPage endCursor }
  }
}
""")

ATTACHMENTS = gql("""
query ChangedAttachments($filter: AttachmentFilter!, $first: Int!, $after: String) {
  attachments(
    filter: $filter, first: $first, after: $after, includeArchived: true, orderBy: updatedAt
  ) {
    nodes { updatedAt issue { id number team { id key } } }
    pageInfo { hasNextPage endCursor }
  }
}
""")

TEAM = gql("""
query Team($filter: TeamFilter!, $first: Int!) {
  teams(filter: $filter, first: $first) { nodes { id key } }
  organization { urlKey previousUrlKeys }
}
""")

TEAMS = gql("""
query Teams($filter: TeamFilter, $after: String) {
  teams(filter: $filter, first: 100, after: $after) {
    nodes { id key name description }
    pageInfo { hasNextPage endCursor }
  }
}
""")

MEMBERS = gql("""
query Members($filter: TeamFilter, $after: String, $inner: String) {
  teams(filter: $filter, first: 25, after: $after) {
    nodes {
      id
      members(first: 100, after: $inner) {
        nodes { id name email app }
        pageInfo { hasNextPage endCursor }
      }
    }
    pageInfo { hasNextPage endCursor }
  }
}
""")

PROJECTS = gql("""
query Projects($filter: ProjectFilter, $after: String, $inner: String) {
  projects(filter: $filter, first: 100, after: $after) {
    nodes {
      id slugId name
      teams(first: 20, after: $inner) { nodes { id } pageInfo { hasNextPage endCursor } }
    }
    pageInfo { hasNextPage endCursor }
  }
}
""")

VIEWER = gql("query Viewer { viewer { id name email app } }")
