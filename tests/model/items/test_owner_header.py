import pytest

from model.items.item import AgentClaim
from model.items.owner_header import strip_owner_header

COMMENT = "<!-- compass:owner v1 agent=atlas owner=dana session=s-91 -->"
BYLINE = "🧭 Written by **@atlas** (Compass agent, owned by **@dana**)"
HEADER = f"{COMMENT}\n{BYLINE}\n\n---\n\n"
ATLAS = AgentClaim("atlas", "dana", "s-91")

STRIPPED = {
    "a header": (f"{HEADER}Text", "Text", ATLAS),
    "CRLF": (f"{HEADER}One\nTwo\n".replace("\n", "\r\n"), "One\r\nTwo\r\n", ATLAS),
    "nothing else, and trimmed by the provider": (HEADER.strip(), "", ATLAS),
    "the rest stays byte for byte": (f"{HEADER}\n  Text \t\n---\n", "\n  Text \t\n---\n", ATLAS),
    "below other text": (f"Above\n{HEADER}Below", "Above\nBelow", ATLAS),
    "a bare comment": (f"One {COMMENT} two", "One  two", ATLAS),
    "a bare comment above a rule": (f"{COMMENT}\n\n---\nText", "\n\n---\nText", ATLAS),
    "two headers claim nothing": (f"{HEADER}{HEADER}Text", "Text", None),
    "nor a header and a comment": (f"{HEADER}Text<!--compass:owner-->", "Text", None),
    "another version": (HEADER.replace("v1", "v2") + "Text", "Text", None),
    "a capital": (COMMENT.replace("atlas", "Atlas"), "", None),
    "a leading dash": (COMMENT.replace("dana", "-dana"), "", None),
    "a missing field": (COMMENT.replace(" owner=dana", ""), "", None),
    "a further field": (COMMENT.replace(" -->", " role=admin -->"), "", None),
    "39 characters": (COMMENT.replace("s-91", "s" * 39), "", AgentClaim("atlas", "dana", "s" * 39)),
    "40 characters": (COMMENT.replace("s-91", "s" * 40), "", None),
}
KEPT = {
    "nothing": "",
    "another comment": "<!-- a note -->\nText",
    "a longer word": "<!-- compass:ownership -->",
    "a comment that never ends": "<!-- compass:owner v1 agent=atlas\nText",
    "a byline alone": f"{BYLINE}\n\n---\n\nText",
}


@pytest.mark.parametrize(("body", "rest", "claim"), STRIPPED.values(), ids=STRIPPED)
def test_a_header_is_stripped(body, rest, claim):
    assert strip_owner_header(body) == (rest, claim)


@pytest.mark.parametrize("body", KEPT.values(), ids=KEPT)
def test_what_is_no_header_stays(body):
    assert strip_owner_header(body) == (body, None)
