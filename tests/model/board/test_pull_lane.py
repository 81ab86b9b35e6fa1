import pytest

from model.board.pull_lane import pull_lane
from model.items.item import CheckState, Pull, PullRequestState, ReviewState

APPROVED = {"review": ReviewState.APPROVED}
LANES = {
    "merged, whatever else": ({"state": PullRequestState.MERGED, "draft": True}, "MERGED"),
    "closed unmerged": ({"state": PullRequestState.CLOSED, **APPROVED}, None),
    "an approved draft": ({"draft": True, **APPROVED}, "IN_PROGRESS"),
    "approved with no checks": (APPROVED, "READY"),
    "approved and green": ({"checks": CheckState.SUCCESS, **APPROVED}, "READY"),
    "approved, with another review asked for": ({"review_requested": True, **APPROVED}, "READY"),
    "approved while checks run": ({"checks": CheckState.PENDING, **APPROVED}, "IN_REVIEW"),
    "approved and red": ({"checks": CheckState.FAILURE, **APPROVED}, "IN_REVIEW"),
    "approved with unknown checks": ({"checks": CheckState.UNKNOWN, **APPROVED}, "IN_REVIEW"),
    "approved with an open thread": ({"unresolved_threads": 1, **APPROVED}, "IN_REVIEW"),
    "changes requested": ({"review": ReviewState.CHANGES_REQUESTED}, "IN_REVIEW"),
    "only commented on": ({"review": ReviewState.COMMENTED}, "IN_REVIEW"),
    "a review asked for": ({"review_requested": True}, "IN_REVIEW"),
    "only an open thread": ({"unresolved_threads": 2}, "IN_REVIEW"),
    "green and unreviewed": ({"checks": CheckState.SUCCESS}, "IN_PROGRESS"),
}


@pytest.mark.parametrize(("fields", "lane"), LANES.values(), ids=LANES)
def test_the_first_matching_lane_wins(fields, lane):
    assert pull_lane(Pull(**{"state": PullRequestState.OPEN} | fields)) == lane
