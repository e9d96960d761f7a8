"""Events, the state machine, settings and redaction: no I/O beyond reading."""
