"""Holds what this process has counted, for `/metrics`."""

from prometheus_client import Counter, Histogram

DELIVERIES = Counter("laneway_deliveries", "Webhook deliveries, by result", ["provider", "result"])
RUNS = Counter("laneway_runs", "Pipeline runs", ["provider", "feed", "outcome"])
NODE_SECONDS = Histogram("laneway_node_seconds", "Time in a node, per batch", ["provider", "node"])
