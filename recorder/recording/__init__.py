"""Events become log entries, tasks and summaries."""
