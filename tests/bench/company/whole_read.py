"""What it costs to read all of a company's GitLab: at first, and again in an audit."""

from dataclasses import dataclass

from fixtures.gitlab import GitLabSimulator
from tests.bench.company import data, mirror


@dataclass(frozen=True)
class WholeRead:
    """Both are in requests. The first read includes the finished work that a mirror keeps."""

    first: int
    audit: int


async def gitlab(lab, projects):
    async with GitLabSimulator() as simulator:
        company, scopes = data.repositories(simulator, projects), [f"{data.OWNER}/*"]
        async with mirror.filled(lab, company, scopes) as url:
            first = len(simulator.calls)
            async with mirror.filling_rig(url, company, scopes) as rig:
                assert await rig.sync(full=True) == {}
        return WholeRead(first, len(simulator.calls) - first)
