"""The fields for issues, pull requests and their board."""
