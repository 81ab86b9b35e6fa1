"""Which failures count against a ticket, and which are put down to the runner."""

from laneway.agent.command.failure_policy import FailurePolicy


def waits(policy, tickets, code=1, seconds=2, is_last=False):
    retries = [policy.free_retry(name, code, seconds, is_last=is_last) for name in tickets]
    return [each and (each.seconds, each.pauses_runner) for each in retries]


def test_quick_failures_of_several_tickets_pause_the_runner():
    policy = FailurePolicy(pause=60, quick=15)
    assert waits(policy, "aabcd") == [None, None, None, (60, True), (120, True)]
    assert waits(policy, "e", seconds=20) == waits(policy, "f") == [None]
    assert waits(policy, "f", code=75, seconds=900) == [(60, True)]


def test_no_ticket_is_blocked_while_nothing_succeeds():
    for tickets in ("a", "ab", "abcde"):
        policy = FailurePolicy(pause=60, quick=15)
        assert waits(policy, "z", code=0) == [None]
        retries = waits(policy, tickets * 50, is_last=True)
        assert all(retries)
        # The runner goes on to other tickets, of which one may be healthy.
        assert retries[-1] == (32 * 60, False)


def test_a_ticket_that_fails_while_another_succeeds_is_blocked():
    policy = FailurePolicy(pause=60, quick=15)
    assert all(waits(policy, "abc", is_last=True))
    assert waits(policy, "d", code=0) == [None]
    assert waits(policy, "ab", is_last=True) == [None, None]


def test_a_slow_failure_always_counts():
    assert waits(FailurePolicy(pause=60, quick=15), "abcd", seconds=15, is_last=True) == [None] * 4
