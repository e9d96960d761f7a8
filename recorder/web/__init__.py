"""The viewer, shared pages and the community server."""
