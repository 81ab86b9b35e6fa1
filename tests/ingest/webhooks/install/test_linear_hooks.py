import graphql
import pytest
from graphql.execution.values import get_variable_values

from fixtures.linear import LinearSimulator
from fixtures.linear.hook_api import WORKSPACE
from tests.support import running, shared


@pytest.fixture
async def linear():
    async with running(LinearSimulator()) as simulator:
        simulator.hooks.rights[WORKSPACE] = "write"
        simulator.workspace.teams["OPS"].visibility = "private"
        yield simulator


async def test_a_team_that_is_not_public_gets_its_own_hook_if_it_is_a_scope(install, linear):
    linear.workspace.teams["WEB"].visibility = "restricted"
    linear.page_cap = 1
    await install(linear, ["RIG", "WEB"])
    assert [hook.target for hook in linear.hooks.all] == [WORKSPACE, "WEB"]

    done = await install(linear, ["RIG", "WEB", "OPS", "TYPO"])
    assert [hook.target for hook in linear.hooks.all] == [WORKSPACE, "WEB", "OPS"]
    assert (done.code, linear.hooks.writes) == (1, 3)
    assert "FAIL  TYPO: not found" in done.out


async def test_an_oauth_app_is_told_what_to_do_and_asks_for_no_other_scope(install, linear):
    app = {"api_key": None, "client_id": linear.client_id, "client_secret": linear.client_secret}
    left = await install(linear, **app)
    assert (left.code, list(linear.tokens.values())) == (1, [["read"]])
    assert "an OAuth app cannot manage webhooks" in left.out


async def test_every_operation_and_input_fits_the_published_schema(install, linear):
    source = shared("contracts/linear.graphql").read_text()
    contract = graphql.build_schema(source, assume_valid=True, no_location=True)
    sent, answer = [], linear.answer
    linear.answer = lambda request, payload: sent.append(payload) or answer(request, payload)
    await install(linear)
    await install(linear, url="https://new.example.com")

    names = set()
    for payload in sent:
        document = graphql.parse(payload["query"])
        rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
        assert graphql.validate(contract, document, rules) == []
        operation = graphql.get_operation_ast(document)
        definitions = operation.variable_definitions or ()
        values = get_variable_values(contract, definitions, payload["variables"] or {})
        assert not isinstance(values, list), values
        names.add(operation.name.value)
    assert names >= {"TeamVisibilities", "Webhooks", "CreateWebhook", "UpdateWebhook"}
