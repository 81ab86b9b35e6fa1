"""What goes into a new merge request's text, and what comes out of a job's log."""

import pytest

from ingest.providers.gitlab.pulls.job_log import without_markup
from ingest.providers.gitlab.pulls.text import plain_description, plain_title

JOINER = "\u2060"
AT = "2026-01-01T00:00:00.123456Z"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fixes #1", "Fixes| #1"),
        ("closes: issues acme/api#1, #2", "closes|: issues acme/api#1, #2"),
        ("`Resolved https://example.com/-/issues/1`", "`Resolved| https://example.com/-/issues/1`"),
        ("Implementing RIG-7", "Implementing| RIG-7"),
        ("Fix [issue:7]", "Fix| [issue:7]"),
        ("Fix the prefix #1", "Fix the prefix #1"),
        ("Part of acme/api#7", "Part of acme/api#7"),
        ("Part of https://example.com/@acme/RIG-7", "Part of https://example.com/@acme/RIG-7"),
    ],
)
def test_a_closing_keyword_is_parted_from_its_reference(text, expected):
    assert plain_description(text) == expected.replace("|", JOINER)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[DRAFT] mode", "|[DRAFT] mode"),
        ("  Draft: mode", "|Draft: mode"),
        ("Tell `@all`\nnow", "Tell `@|all` now"),
        ("Fix\n#1", "Fix| #1"),
        ("x" * 300, "x" * 254 + "…"),
    ],
)
def test_a_title_is_one_line_that_commands_nothing(text, expected):
    assert plain_title(text) == expected.replace("|", JOINER)


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        pytest.param(f"{AT} 01O a\n{AT} 01O+b\n{AT} 01E \n{AT} 01E  c\n", "ab\n\n c", id="times"),
        pytest.param("10%\r100%\r\ndone\r\n", "100%\ndone", id="a progress bar"),
        pytest.param(
            "\x1b[0Ksection_start:1:mine[collapsed=true]\r\x1b[0KMine\nx\n"
            "\x1b[0Ksection_end:2:mine\r\x1b[0K\ny",
            "Mine\nx\ny",
            id="a section of the script's own",
        ),
        pytest.param(
            "boom\nsection_end:1:step_script\r\x1b[0Ksection_start:1:upload_artifacts_on_failure\r"
            "\x1b[0KUploading\nfound 2 files\nsection_end:2:upload_artifacts_on_failure\r\x1b[0K"
            "section_start:2:cleanup_file_variables\r\x1b[0KCleaning up\n"
            "section_end:3:cleanup_file_variables\r\x1b[0KERROR: Job failed\n",
            "boom\nERROR: Job failed",
            id="the clean-up",
        ),
    ],
)
def test_a_log_loses_the_runners_markup(trace, expected):
    assert without_markup(trace) == expected
