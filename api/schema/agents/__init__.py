"""Declares the fields for agents, their jobs and their runners."""
