"""Other processes."""

import os


def is_running(pid: int) -> bool:
    """Signal 0 sends nothing: it only asks whether the process exists."""
    try:
        os.kill(pid, 0)
    except PermissionError:
        return True
    except (ProcessLookupError, OverflowError):
        return False
    return True
