"""`laneway mcp` offers a running server's tools over stdio."""
