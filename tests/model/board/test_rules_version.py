"""`RULES_VERSION` goes up whenever the code that works out cards, teams or counts changes."""

import ast
import hashlib
import importlib
import inspect
import re

import grimp
import pytest

from model.board.rules_version import RULES_VERSION
from model.store.board import card_facts, cards
from model.store.figures import item_figures
from model.store.teams import attributions, directory

ADVICE = (
    "The rules have changed: raise RULES_VERSION, and add it to FINGERPRINTS. Only if no card, team"
    " or count can come out differently, as after a rename, replace the last fingerprint instead."
)
FINGERPRINTS = {1: "d669320366a4aa7c", 2: "6e4a4fea13314e50", 3: "0583af19733f0333"}

# The rules that these import count too.
RULES = (
    *("model.board.resolution", "model.board.facets"),
    *("model.teams.attribution", "model.figures.units"),
)
# A new field of these counts only once a rule reads it.
RECORDS = ("ItemSnapshot", "Pull")
# These give the rules their facts.
LOADERS = (
    card_facts,
    attributions._subject,
    attributions.facts,
    directory._fact,
    directory._rule,
    item_figures._facts_of,
)
STATEMENTS = (
    *(cards.sql.facts, cards.sql.shows_as_parent),
    *(attributions.sql.subjects, attributions.sql.linked),
    *(directory.sql.facts, directory.sql.fallbacks),
    *(item_figures.sql.facts, item_figures.sql.pulls, item_figures.sql.closes),
)


def meaning_of(node):
    """The syntax tree without docstrings and imports, in a form that every Python gives alike."""
    if isinstance(node, list):
        return [meaning_of(each) for each in node if not is_only_for_readers(each)]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.ClassDef) and node.name in RECORDS:
        return meaning_of([each for each in node.body if not isinstance(each, ast.AnnAssign)])
    parts = {name: meaning_of(value) for name, value in ast.iter_fields(node)}
    return type(node).__name__, {
        name: part for name, part in parts.items() if part not in (None, [])
    }


def is_only_for_readers(node):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Import | ast.ImportFrom)


def without_comments(statement):
    return re.sub(r"--.*", "", statement).split()


def rule_modules():
    graph = grimp.build_graph("model", cache_dir=None)
    return sorted({*RULES, *(name for each in RULES for name in graph.find_upstream_modules(each))})


def fingerprint():
    sources = map(inspect.getsource, [*map(importlib.import_module, rule_modules()), *LOADERS])
    parts = [*(meaning_of(ast.parse(each)) for each in sources), *map(without_comments, STATEMENTS)]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def test_the_version_is_that_of_these_rules():
    assert (RULES_VERSION, fingerprint()) == list(FINGERPRINTS.items())[-1], ADVICE


def test_the_lanes_and_the_ladder_are_among_them():
    wanted = {
        "model.board.issue_lane",
        "model.board.pull_lane",
        "model.teams.ladder",
        "model.teams.directory",
    }
    assert wanted <= set(rule_modules())


@pytest.mark.parametrize(
    ("edited", "is_same"),
    [
        ('def lane(x):\n    """Other words."""\n    # And a comment.\n    return x   >  1', True),
        ('def lane(x):\n    """Words."""\n    return x >= 1', False),
        ('def lane(x):\n    """Words."""\n    return x > 0', False),
    ],
)
def test_only_what_the_code_does_counts(edited, is_same):
    original = 'def lane(x):\n    """Words."""\n    return x > 1'
    assert (meaning_of(ast.parse(edited)) == meaning_of(ast.parse(original))) is is_same
