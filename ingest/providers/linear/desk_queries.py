"""What Laneway asks of Linear, and writes there, for agents."""

from gql import gql

TICKETS_AT_ONCE = 25
# The lists that are paged to their end, each by a variable of its own name.
LISTS = ("labels", "inverseRelations", "attachments", "thread")

_TICKET = """
fragment Ticket on Issue {
  id number title description priority updatedAt archivedAt
  team { id key }
  state { id name type }
  project { id }
  creator { id email }
  assignee { id email }
  delegate { id email }
  labels(first: 25, after: $labels) { nodes { id name } pageInfo { hasNextPage endCursor } }
  inverseRelations(first: 25, after: $inverseRelations) {
    nodes { type issue { id identifier archivedAt state { type } } }
    pageInfo { hasNextPage endCursor }
  }
  comments(first: 15, orderBy: updatedAt) {
    nodes { id createdAt editedAt user { app } externalUser { name } }
  }
  history(first: 15) { nodes { createdAt toStateId actor { app } botActor { type } } }
}
"""

TICKETS = gql(
    """
query Tickets($ids: [ID!]!, $first: Int!, $labels: String, $inverseRelations: String) {
  issues(filter: { id: { in: $ids } }, first: $first, includeArchived: true) { nodes { ...Ticket } }
}
"""
    + _TICKET
)

TICKET_AND_STATES = gql(
    """
query TicketAndStates($ids: [ID!]!, $first: Int!, $labels: String, $inverseRelations: String) {
  issues(filter: { id: { in: $ids } }, first: $first, includeArchived: true) {
    nodes { ...Ticket team { states(first: 250) { nodes { id name type } } } }
  }
}
"""
    + _TICKET
)

DOSSIER = gql(
    """
query Dossier(
  $ids: [ID!]!, $first: Int!,
  $labels: String, $inverseRelations: String, $attachments: String, $thread: String
) {
  issues(filter: { id: { in: $ids } }, first: $first, includeArchived: true) {
    nodes {
      ...Ticket
      url branchName
      project {
        name url description content
        labels(first: 100) { nodes { name } }
        externalLinks(first: 100) { nodes { label url } }
      }
      attachments(first: 100, after: $attachments) {
        nodes { title url }
        pageInfo { hasNextPage endCursor }
      }
      thread: comments(first: 100, after: $thread) {
        nodes { body createdAt user { name } externalUser { name } botActor { name } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}
"""
    + _TICKET
)

CHANGED_COMMENTS = gql("""
query ChangedComments($filter: CommentFilter!, $first: Int!, $after: String) {
  comments(filter: $filter, first: $first, after: $after, orderBy: updatedAt) {
    nodes { updatedAt issue { id number team { id key } } }
    pageInfo { hasNextPage endCursor }
  }
}
""")

COMMENT = gql("""
query PostedComment($id: ID!) {
  comments(filter: { id: { eq: $id } }, first: 1, includeArchived: true) { nodes { id } }
}
""")

LABELS = gql("""
query LabelsNamed($name: String!, $team: ID!) {
  issueLabels(
    filter: {
      name: { eqIgnoreCase: $name }
      or: [{ team: { id: { eq: $team } } }, { team: { null: true } }]
    }
    first: 10
  ) { nodes { id team { id } } }
}
""")

CREATE_COMMENT = gql("""
mutation CreateComment($input: CommentCreateInput!) { commentCreate(input: $input) { success } }
""")

CREATE_LABEL = gql("""
mutation CreateLabel($input: IssueLabelCreateInput!) { issueLabelCreate(input: $input) { success } }
""")

UPDATE_ISSUE = gql("""
mutation UpdateIssue($id: String!, $input: IssueUpdateInput!) {
  issueUpdate(id: $id, input: $input) { success issue { updatedAt } }
}
""")
