"""Creates and mends the webhooks at a provider."""
