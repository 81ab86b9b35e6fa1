"""Says which tickets an agent may take, and what it is told of them."""
