"""A study's lock and ledger, and how the study stands to them."""
