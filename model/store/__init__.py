"""The store runs statements and decides nothing. Its named SQL is in the `.sql` files."""
