"""The fields for agents, their jobs and their runners."""
