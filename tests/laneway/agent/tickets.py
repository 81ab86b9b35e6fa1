"""Tickets for the tests that need no server."""

from laneway.agent.client.ticket import Comment, Link, Project, Ticket


def ticket(project="Leave Management", about="", comments=(), links=(), number=7, **fields):
    return Ticket(
        id=f"id-{number}",
        identifier=f"RIG-{number}",
        title="Carry leave over",
        team_key="RIG",
        project=Project(name=project, description=about) if project else None,
        comments=[Comment(author="Dana", body=body) for body in comments],
        links=[Link(url=url) for url in links],
        **fields,
    )
