"""The runner's calls to the server's API, and the types that they carry."""
