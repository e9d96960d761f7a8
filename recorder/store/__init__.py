"""The private store: its files, locks and databases."""
