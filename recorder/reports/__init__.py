"""The report model and its compiler."""
