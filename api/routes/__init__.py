"""This package holds the HTTP and WebSocket routes."""
