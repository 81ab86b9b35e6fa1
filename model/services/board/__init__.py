"""Services that resolve cards, and that apply people's edits to the board."""
