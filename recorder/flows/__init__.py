"""What hooks and commands both do."""
