import subprocess
from functools import cache

import graphql
import pytest

from api.schema import schema
from tests.support import ROOT, shared

COMMITTED = "schema.graphql"


@cache
def served():
    return graphql.build_schema(schema.as_str())


def breaks(older, newer=None):
    newer = graphql.build_schema(newer) if newer else served()
    older = graphql.build_schema(older, assume_valid_sdl=True, no_location=True)
    defaults = graphql.DangerousChangeType.ARG_DEFAULT_VALUE_CHANGE
    changed = [c for c in graphql.find_dangerous_changes(older, newer) if c.type is defaults]
    return [each.description for each in (*graphql.find_breaking_changes(older, newer), *changed)]


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True).stdout


def test_the_committed_schema_is_the_one_that_is_served():
    committed = (ROOT / COMMITTED).read_text()
    assert committed.strip() == schema.as_str().strip(), f"run: ./run schema > {COMMITTED}"


def test_no_version_that_was_ever_committed_is_broken():
    commits = git("log", "--format=%H", "--", COMMITTED).split()
    if not commits:
        pytest.skip("this copy has no git history")
    for commit in commits:
        assert breaks(git("show", f"{commit}:{COMMITTED}")) == [], commit


def test_the_agreed_names_types_and_defaults_are_kept():
    assert breaks(shared("spec/api.graphql").read_text()) == []


@pytest.mark.parametrize(
    ("old", "new"), [("  totalCount: Int!\n", ""), ("first: Int! = 50", "first: Int! = 10")]
)
def test_a_break_is_seen(old, new):
    assert breaks(schema.as_str(), schema.as_str().replace(old, new))
