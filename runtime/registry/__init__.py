"""Pre-registration: the lock and the ledger."""
