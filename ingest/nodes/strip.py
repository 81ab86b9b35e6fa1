"""The strip node."""

from dataclasses import replace

from ingest.pipeline.batch import Batch, Envelope
from model.items.owner_header import strip_owner_header


def strip(fetch: Batch[Envelope]) -> Batch[Envelope]:
    """Take the owner header out of each body, and keep what it claims."""
    return fetch.map(_stripped)


def _stripped(envelope: Envelope) -> Envelope:
    body, agent = strip_owner_header(envelope.body)
    return envelope if body == envelope.body else replace(envelope, body=body, agent=agent)
