"""What the user asks of the model's manner: auto-execute, and their level in a domain."""
