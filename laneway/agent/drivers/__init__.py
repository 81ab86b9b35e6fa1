"""Runs Claude Code and Codex: their flags, their event streams and their saved sessions."""
