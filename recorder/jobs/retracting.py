"""What was withdrawn from a community also leaves the machines that were told of it."""

from recorder.community.membership import memberships
from recorder.core.errors import RecorderError
from recorder.live import ledger, mailbox
from recorder.live.journal import open_journal
from recorder.store import error_log


def retract_withdrawn() -> None:
    """A server that fails is asked next time."""
    from recorder.community import asking

    joined = {membership.server: membership for membership in memberships()}
    with open_journal() as journal:
        for server in joined.keys() & ledger.servers(journal):
            try:
                log = asking.withdrawals(joined[server])
            except RecorderError as failure:
                error_log.record(f"Withdrawals could not be fetched: {failure}")
                continue
            gone = {item["id"] for item in log if item["gone"]}
            ledger.retract(journal, server, list(gone))
            mailbox.sweep(journal)
