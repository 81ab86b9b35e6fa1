"""This package serves the GraphQL API, the pages and the webhook routes, with aiohttp."""
