"""Hook payloads, Claude transcripts and Codex rollouts, read as events."""
