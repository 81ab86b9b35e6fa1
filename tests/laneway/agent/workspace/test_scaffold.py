"""The docs that a new project starts with."""

from laneway.agent.workspace.scaffold import write_scaffold
from tests.laneway.agent.tickets import ticket


def test_an_outsiders_title_stays_out_of_a_new_projects_docs(tmp_path):
    write_scaffold(tmp_path, ticket(project=None, title_outside=True), None)
    docs = "".join(each.read_text() for each in (tmp_path / "docs").iterdir())
    assert ("RIG-7" in docs, "Carry leave over" in docs) == (True, False)
