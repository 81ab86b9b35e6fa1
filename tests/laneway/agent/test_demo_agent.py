"""The demo's scripted agent and its tickets."""

from fixtures.demo import agent, agent_script
from fixtures.linear import LinearSimulator
from laneway.agent.command.outcome_file import Outcome


def test_it_is_blocked_once_and_its_tickets_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(agent_script, "STEP_SECONDS", 0)
    (tmp_path / "docs").mkdir()
    linear = LinearSimulator()
    linear.add_scope(agent.TEAM)
    filing, outcomes = agent.Requester(linear).file_tickets(), []
    for _ in range(20):
        next(filing)
        *_, issue = linear.workspace.issues.values()
        ticket = {name: getattr(issue, name) for name in ("identifier", "title", "description")}
        outcomes.append(Outcome.model_validate(agent_script.work(ticket)).outcome)
        linear.set_state(issue.id, "Blocked" if outcomes[-1] == "blocked" else "In Review")
    assert outcomes == ["review", "blocked", *["review"] * 18]
    states = sorted(issue.state["name"] for issue in linear.workspace.issues.values())
    assert states == ["Blocked", "Done", *["In Review"] * 4]
