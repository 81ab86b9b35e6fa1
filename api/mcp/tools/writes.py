"""Lets a member move, assign and comment. Each write waits in the outbox for its provider."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from api.mcp.arguments import AnyCase, Arguments, Ref, Text
from api.mcp.caller_api import CallerApi
from api.mcp.items import LONGEST_LIST, WRITES, Write
from api.mcp.people import find_person, means_caller, means_nobody, own_accounts
from api.mcp.tool import Answer, Tool
from api.mcp.untrusted import marked_line
from model.agents.accounts import parse_account
from model.errors import Refused
from model.outbox.entry import LONGEST_COMMENT
from model.text import storable

Lane = Literal["BACKLOG", "TODO", "QUEUED", "BLOCKED", "IN_PROGRESS", "IN_REVIEW", "DONE"]

_RESULT = f"{{ key ...writes }} }} {WRITES}"
_MOVE = f"""
mutation($ref: String!, $lane: IssueState!, $status: String) {{
  issue: moveIssue(ref: $ref, state: $lane, status: $status) {_RESULT}"""
_ASSIGN = f"""
mutation($ref: String!, $person: String) {{
  issue: assignIssue(ref: $ref, person: $person) {_RESULT}"""
_COMMENT = f"""
mutation($ref: String!, $body: String!, $key: String) {{
  issue: commentOnIssue(ref: $ref, body: $body, key: $key) {_RESULT}"""
_OWN_ACCOUNT = """
query($ref: String!) { assignable(ref: $ref, first: 1) { people { identity isViewer } } }"""
_ASSIGNABLE = """
query($ref: String!) { assignable(ref: $ref, first: 1) { agents } issue(ref: $ref) { provider } }"""

_IS_QUEUED = " The write is queued, and the provider may still refuse it."
_NEXT = (
    "Laneway has queued the write. That does not mean that the provider has it. To learn what"
    " becomes of it, call wait_for_item until WRITTEN."
)


class MoveIssue(Arguments):
    ref: Ref
    lane: AnyCase[Lane]
    status: Text | None = Field(
        None, description="The tracker's own status, where several belong to that lane."
    )


class AssignIssue(Arguments):
    ref: Ref
    person: Text = Field(
        description="A whole name, an address, an account such as github:dana, an agent's name,"
        ' "me", or "nobody".',
    )


class CommentOnIssue(Arguments):
    ref: Ref
    body: Annotated[str, Field(max_length=LONGEST_COMMENT), AfterValidator(storable)] = Field(
        description="Markdown."
    )
    idempotency_key: Text | None = Field(
        None, description="The same body with the same key is posted once, so a retry is safe."
    )


class Queued(Answer):
    outcome: Literal["QUEUED"]
    detail: str
    key: str
    writes: list[Write] = Field(description="The issue's queued and failed writes, oldest first.")


async def move_issue(api: CallerApi, given: MoveIssue) -> Queued:
    return _queued(await api.execute(_MOVE, ref=given.ref, lane=given.lane, status=given.status))


async def assign_issue(api: CallerApi, given: AssignIssue) -> Queued:
    if means_nobody(given.person):
        person = None
    elif means_caller(given.person):
        person = await _own_account(api, given.ref)
    else:
        person = await _account_called(api, given.ref, given.person)
    return _queued(await api.execute(_ASSIGN, ref=given.ref, person=person))


async def comment_on_issue(api: CallerApi, given: CommentOnIssue) -> Queued:
    key = given.idempotency_key
    return _queued(await api.execute(_COMMENT, ref=given.ref, body=given.body, key=key))


async def _own_account(api: CallerApi, ref: str) -> str:
    for person in (await api.execute(_OWN_ACCOUNT, ref=ref))["assignable"]["people"]:
        if person["isViewer"]:
            return str(person["identity"])
    # Some providers take an address in place of an account that Laneway has not seen.
    accounts = await own_accounts(api)
    return next((each for each in accounts if "@" in each), accounts[0])


async def _account_called(api: CallerApi, ref: str, name: str) -> str:
    """Turn a person's name into their one account at the issue's provider, and never guess.

    Anything else is returned as it is, for the API to take or refuse.
    """
    with suppress(ValueError):
        parse_account(name)
        return name
    data = await api.execute(_ASSIGNABLE, ref=ref)
    is_agent = name.casefold() in map(str.casefold, data["assignable"]["agents"])
    if is_agent or not (person := await find_person(api, name)):
        return name
    provider = data["issue"]["provider"]
    if len(accounts := person.accounts_at(provider)) == 1:
        return accounts[0]
    raise Refused(
        f"Laneway knows {len(accounts) or 'no'} accounts of that person at {provider}; name the one"
        f" to assign. It knows {marked_line(', '.join(person.accounts))}"
    )


def _queued(data: dict[str, Any]) -> Queued:
    key, writes = data["issue"]["key"], data["issue"]["writes"]
    return Queued(outcome="QUEUED", detail=_NEXT, key=key, writes=writes[-LONGEST_LIST:])


MOVE_ISSUE = Tool(
    name="move_issue",
    title="Move an issue",
    description="Move an issue to a lane, by changing its status or labels at its provider. DONE"
    f" closes it.{_IS_QUEUED}",
    arguments=MoveIssue,
    answer=Queued,
    run=move_issue,
    mutation=_MOVE,
    overwrites=True,
)
ASSIGN_ISSUE = Tool(
    name="assign_issue",
    title="Assign an issue",
    description="Make one person the only assignee of an issue at its provider, or leave it with"
    f" none.{_IS_QUEUED}",
    arguments=AssignIssue,
    answer=Queued,
    run=assign_issue,
    mutation=_ASSIGN,
    overwrites=True,
)
COMMENT_ON_ISSUE = Tool(
    name="comment_on_issue",
    title="Comment on an issue",
    description="Post a comment on an issue at its provider, signed with the caller's name. All"
    f" who can see the issue can read it. Pull requests take no comment here.{_IS_QUEUED}",
    arguments=CommentOnIssue,
    answer=Queued,
    run=comment_on_issue,
    mutation=_COMMENT,
)
