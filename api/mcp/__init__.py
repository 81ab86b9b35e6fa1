"""The MCP server. Each of its tools is a client of the GraphQL API, with the caller's grant."""
