import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from model.links.prose import prose

# Each @ becomes a word of its own.
BLOCKS = [
    "@ @",
    "@\n@",
    "# @",
    "---",
    "@ `@` @",
    "@ `` @ ` @ `` @",
    "@ \\` @",
    "@ <!-- @ --> @",
    "<!-- @ -->",
    "<!--\n@\n\n```\n> @\n    @ -->",
    "> @",
    "> @\n> > @",
    "```py\n@\n\n> @\n```",
    "~~~~\n@\n~~~\n<!-- @\n~~~~",
    "- @\n- `@`",
    "- @\n  > @",
    "1. @\n   ```\n   @\n   ```",
    "@\n\n    @",
]
WORD = re.compile(r"w\d+")
PARSER = MarkdownIt()


def meant(document):
    words, quoted = [], 0
    for token in PARSER.parse(document):
        quoted += token.nesting if token.tag == "blockquote" else 0
        for child in token.children or ():
            words += WORD.findall(child.content) if child.type == "text" and not quoted else ()
    return words


@settings(max_examples=500)
@given(
    st.lists(st.tuples(st.sampled_from(BLOCKS), st.sampled_from(["\n", "\n\n"])), max_size=6),
    st.sampled_from(["\n", "\r\n"]),
)
def test_prose_is_what_a_markdown_parser_takes_for_unquoted_text(blocks, line_end):
    pieces = "".join(block + gap for block, gap in blocks).replace("\n", line_end).split("@")
    document = "".join(f"w{n}{piece}" if n else piece for n, piece in enumerate(pieces))
    assert WORD.findall(prose(document)) == meant(document)
