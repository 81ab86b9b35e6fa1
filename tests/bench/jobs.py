"""Gives the dataset's issues the finished jobs of their agents."""

from tests.bench.postgres import value
from tests.bench.programs import started
from tests.process import LANEWAY

_JOBS = """
INSERT INTO job (tenant_id, id, item_id, agent, phase, ending, cause, detected_at, finished_at)
SELECT tenant_id, md5(key)::uuid, id, given.agent, 'FINISHED', 'DONE', 'TICKET',
       updated_at - interval '1 hour', updated_at
FROM unnest($1::text[], $2::text[]) AS given (key, agent) JOIN item USING (key)
"""


async def add_jobs(url, issues):
    """No provider holds jobs, so SQL makes them, and Laneway works out what follows."""
    agents = {each.key: each.content.agent for each in issues if each.content.agent}
    await value(url, _JOBS, list(agents), list(agents.values()))
    async with started([*LANEWAY, "recompute", "--database-url", url]) as program:
        await program.finish()
