"""The nodes that every provider shares, and the running of a batch through them."""
