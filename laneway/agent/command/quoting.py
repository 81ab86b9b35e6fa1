"""Quotes other people's text in the brief."""


def quoted(text: str) -> str:
    """Quote someone's text, so that its headings are not taken for the brief's own."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())
