"""The running arena: ladders, accounts and storage around the arbiter."""
