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


def declarations(document):
    """Yield each type, enum value, field and argument, with its type and its default."""
    for type in document.definitions:
        if not isinstance(type, graphql.TypeDefinitionNode | graphql.TypeExtensionNode):
            continue
        name = type.name.value
        yield f"{type.kind.partition('_type_')[0]} {name}"
        yield from (f"{name}.{each.name.value}" for each in getattr(type, "values", None) or ())
        for field in getattr(type, "fields", None) or ():
            arguments = getattr(field, "arguments", None) or ()
            needed = [each.name.value for each in arguments if is_required(each)]
            yield f"{name}.{signature(field)}, which needs {sorted(needed)}"
            yield from (f"{name}.{field.name.value}({signature(each)})" for each in arguments)


def signature(node):
    default = getattr(node, "default_value", None)
    suffix = f" = {graphql.print_ast(default)}" if default else ""
    return f"{node.name.value}: {graphql.print_ast(node.type)}{suffix}"


def is_required(argument):
    return isinstance(argument.type, graphql.NonNullTypeNode) and not argument.default_value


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


def test_the_agreed_additions_are_served_exactly():
    additions = graphql.parse(shared("spec/additions.graphql").read_text())
    wanted = set(declarations(additions))
    assert wanted
    assert wanted - set(declarations(graphql.parse(schema.as_str()))) == set()


@pytest.mark.parametrize(
    ("old", "new"), [("  totalCount: Int!\n", ""), ("first: Int! = 50", "first: Int! = 10")]
)
def test_a_break_is_seen(old, new):
    assert breaks(schema.as_str(), schema.as_str().replace(old, new))
