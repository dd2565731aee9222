"""The `euchre` command: one module a command, beside the pieces that they share.

Asking for help loads every command's module, so each imports gRPC, the database and the like
inside its function.
"""
