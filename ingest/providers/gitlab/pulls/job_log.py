"""Takes the runner's markup and its clean-up out of a job's log."""

import re

# After the time comes the stream, and then a plus sign if the line continues the one before it.
_TIME = r"\d{4}-\d\d-\d\dT[\d:.]+Z [0-9a-f]{2}[OE]"
_CONTINUATION = re.compile(rf"(?:\A|\n){_TIME}\+")
_TIMESTAMP = re.compile(rf"^{_TIME} ?", re.MULTILINE)
_CLEAN_UP = re.compile(
    r"section_start:\d+:"
    r"(cleanup_file_variables|upload_artifacts_on_failure|archive_cache_on_failure)\b"
    r".*?(?:section_end:\d+:\1|\Z)",
    re.DOTALL,
)
_MARKER = re.compile(r"section_(?:start|end):\d+:[\w.-]+(?:\[[^\]\n]*\])?")
_ERASE_LINE = "\x1b[0K"


def without_markup(trace: str) -> str:
    """Of a line that was drawn again, as a progress bar is, keep what a terminal would show."""
    text = _TIMESTAMP.sub("", _CONTINUATION.sub("", trace))
    lines = []
    for line in _CLEAN_UP.sub(_ERASE_LINE, text).split("\n"):
        bare = _MARKER.sub("", line).replace(_ERASE_LINE, "")
        shown = bare.rstrip("\r").rpartition("\r")[2]
        if shown or bare == line:
            lines.append(shown)
    return "\n".join(lines).strip("\n")
