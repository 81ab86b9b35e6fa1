"""The fields for teams."""
