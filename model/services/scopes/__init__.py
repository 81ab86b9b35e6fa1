"""Services that add, enable, rename and remove scopes."""
