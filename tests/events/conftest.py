from tests.ingest.feed_fixtures import forge, provider  # noqa: F401
from tests.model.services.agents.conftest import agent_rig, agent_rig_with  # noqa: F401
