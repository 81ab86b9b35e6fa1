"""Takes deliveries in, and installs the hooks that send them."""
