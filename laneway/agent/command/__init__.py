"""One run of the agent's command: what it is given, and how its end is judged."""
