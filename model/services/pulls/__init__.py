"""Takes an agent's push to its pull request, and the feedback on that to a follow-up."""
