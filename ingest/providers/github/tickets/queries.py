"""Holds the queries and mutations for tickets. A long list's later pages come through `lists`."""

from functools import cache

from gql import GraphQLRequest, gql

from ingest.providers.github.queries import COST, NAMED, PAGE_INFO, Nested

_ACTOR = "{ __typename login ... on User { databaseId } }"
_EVENT = f"createdAt actor {_ACTOR}"
_ENTRY_TYPES = """itemTypes: [
    ISSUE_COMMENT, LABELED_EVENT, UNLABELED_EVENT, ASSIGNED_EVENT, CLOSED_EVENT, REOPENED_EVENT,
    RENAMED_TITLE_EVENT
]"""
EDITS = f"nodes {{ editedAt editor {_ACTOR} }}"

LABELS = Nested("Issue", ("labels",), "nodes { id name }", 100)
ASSIGNEES = Nested("Issue", ("assignees",), "nodes { login }", 10)
BLOCKERS = Nested("Issue", ("blockedBy",), f"nodes {{ {NAMED} state }}", 50)
DESCRIPTION_EDITS = Nested("Issue", ("userContentEdits",), EDITS, 100)
COMMENT_EDITS = Nested("IssueComment", ("userContentEdits",), EDITS)
COMMENTS = Nested("Issue", ("comments",), f"nodes {{ body author {_ACTOR} }}", 100)
REPOSITORY_LABELS = Nested("Repository", ("labels",), "nodes { id name }")


def text_fields(html: bool) -> str:
    rendered = "bodyHTML" if html else ""
    return f"body {rendered} createdAt lastEditedAt author {_ACTOR} editor {_ACTOR}"


def _timeline(html: bool) -> Nested:
    """Only the timeline tells the order of comments and events that share a second."""
    rows = f"""nodes {{
        __typename
        ... on IssueComment {{ id isMinimized {text_fields(html)} }}
        ... on LabeledEvent {{ {_EVENT} label {{ name }} }}
        ... on UnlabeledEvent {{ {_EVENT} label {{ name }} }}
        ... on AssignedEvent {{ {_EVENT} assignee {{ ... on User {{ login }} }} }}
        ... on ClosedEvent {{ {_EVENT} }}
        ... on ReopenedEvent {{ {_EVENT} }}
        ... on RenamedTitleEvent {{ {_EVENT} }}
    }}"""
    return Nested("Issue", ("timelineItems",), rows, 100, _ENTRY_TYPES)


def first_rows(*lists: Nested) -> str:
    return " ".join(each.selection(f"first: {each.first}") for each in lists)


def ticket_lists(dependencies: bool, html: bool) -> tuple[Nested, ...]:
    blockers = (BLOCKERS,) if dependencies else ()
    return (LABELS, ASSIGNEES, DESCRIPTION_EDITS, _timeline(html), *blockers)


@cache
def tickets(dependencies: bool, html: bool) -> GraphQLRequest:
    """Build the query. With `html`, each text also comes rendered, which is slow."""
    counts = "issueDependenciesSummary { blockedBy totalBlockedBy }" if dependencies else ""
    return gql(f"""
    query Tickets($ids: [ID!]!) {{
      viewer {{ login }}
      nodes(ids: $ids) {{
        __typename
        ... on Issue {{
          {NAMED} url title state {text_fields(html)} {counts}
          repository {{ url }}
          {first_rows(*ticket_lists(dependencies, html))}
        }}
      }}
      {COST}
    }}""")


RENDERED = gql("""
query Rendered($id: ID!) {
  node(id: $id) { ... on Issue { bodyHTML } ... on IssueComment { bodyHTML } }
}""")

ISSUE_COMMENTS = gql(f"""
query IssueComments($id: ID!) {{
  viewer {{ login }}
  node(id: $id) {{ ... on Issue {{ id {first_rows(COMMENTS)} }} }}
}}""")

# An issue has at most 100 labels and 10 assignees, so each list is whole.
_EDITED = f"updatedAt state {first_rows(LABELS)}"


@cache
def before_edit(count: int) -> GraphQLRequest:
    """Query an issue, and `count` of its repository's labels, which come as `at0` and so on."""
    variables = "".join(f", $name{n}: String!" for n in range(count))
    labels = " ".join(f"at{n}: label(name: $name{n}) {{ id }}" for n in range(count))
    return gql(f"""
    query BeforeEdit($id: ID!{variables}) {{
      node(id: $id) {{ ... on Issue {{ {_EDITED} repository {{ id {labels} }} }} }}
    }}""")


ASSIGNABLE = gql(f"""
query Assignable($owner: String!, $name: String!, $login: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    assignableUsers(query: $login, first: 100, after: $after) {{ nodes {{ id login }} {PAGE_INFO} }}
  }}
}}""")

RIGHTS = gql("""
query Rights($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { viewerPermission isPrivate isArchived }
}""")


def mutation(name: str, selection: str) -> GraphQLRequest:
    """Build a mutation whose payload comes as `result`."""
    title = name[0].upper() + name[1:]
    return gql(
        f"mutation {title}($input: {title}Input!)"
        f" {{ result: {name}(input: $input) {{ {selection} }} }}"
    )


_LABELABLE = f"issue: labelable {{ ... on Issue {{ {_EDITED} }} }}"

ADD_COMMENT = mutation("addComment", "commentEdge { node { id } }")
CLOSE = mutation("closeIssue", f"issue {{ {_EDITED} }}")
REOPEN = mutation("reopenIssue", f"issue {{ {_EDITED} }}")
CREATE_LABEL = mutation("createLabel", "label { id }")
ADD_LABELS = mutation("addLabelsToLabelable", _LABELABLE)
REMOVE_LABELS = mutation("removeLabelsFromLabelable", _LABELABLE)
SET_ASSIGNEES = mutation("updateIssue", f"issue {{ {first_rows(ASSIGNEES)} }}")
