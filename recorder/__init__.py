"""The flight recorder and shared memory of a coding agent."""

__version__ = "2.0.0"
