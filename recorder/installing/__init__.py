"""Setting up, checking and removing an installation."""
