"""The folder that holds the projects, and how a ticket gets its directory there."""
