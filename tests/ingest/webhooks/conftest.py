from tests.ingest.feed_fixtures import forge, linear, provider, rig  # noqa: F401
