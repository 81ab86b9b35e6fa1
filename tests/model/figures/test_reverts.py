import pytest

from model.figures.reverts import reverted_by


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ('Revert "Refunds"', "Reverts Acme/Web#12", (12, None)),
        ('Revert "Refunds"', "It broke.\r\n\r\nThis reverts merge request !12", (12, None)),
        ('Revert "Refunds"', "This reverts commit 0a1b2c3.", (None, "Refunds")),
        ('RIG-7: revert "Say "hello""', "", (None, 'Say "hello"')),
        ('Revert "Revert "Refunds""', "", (None, 'Revert "Refunds"')),
        ("Revert the refunds", "Reverts acme/api#12", (None, None)),
        ("Add a revert button", "It never reverts #12", (None, None)),
    ],
)
def test_what_a_pull_request_reverts(title, body, expected):
    assert reverted_by("acme/web", title, body) == expected
