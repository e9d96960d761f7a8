"""The archive of past sessions, its index and Markdown."""
