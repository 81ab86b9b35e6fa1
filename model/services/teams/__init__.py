"""Services that import and edit the catalog of teams, and that attribute items."""
