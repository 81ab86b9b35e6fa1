"""Which failures count against a ticket, and which are put down to the runner."""

from laneway.agent.command.failure_policy import Pacing


def waits(pacing, tickets, code=1, seconds=2, is_last=False):
    excuses = [pacing.excuse(name, code, seconds, is_last=is_last) for name in tickets]
    return [each and (each.seconds, each.pauses_runner) for each in excuses]


def test_quick_failures_of_several_tickets_pause_the_runner():
    pacing = Pacing(pause=60, quick=15)
    assert waits(pacing, "aabcd") == [None, None, None, (60, True), (120, True)]
    assert waits(pacing, "e", seconds=20) == waits(pacing, "f") == [None]
    assert waits(pacing, "f", code=75, seconds=900) == [(60, True)]


def test_no_ticket_is_blocked_while_nothing_succeeds():
    for tickets in ("a", "ab", "abcde"):
        pacing = Pacing(pause=60, quick=15)
        assert waits(pacing, "z", code=0) == [None]
        excuses = waits(pacing, tickets * 50, is_last=True)
        assert all(excuses)
        # The runner goes on to other tickets, of which one may be healthy.
        assert excuses[-1] == (32 * 60, False)


def test_a_ticket_that_fails_while_another_succeeds_is_blocked():
    pacing = Pacing(pause=60, quick=15)
    assert all(waits(pacing, "abc", is_last=True))
    assert waits(pacing, "d", code=0) == [None]
    assert waits(pacing, "ab", is_last=True) == [None, None]


def test_a_slow_failure_always_counts():
    assert waits(Pacing(pause=60, quick=15), "abcd", seconds=15, is_last=True) == [None] * 4
