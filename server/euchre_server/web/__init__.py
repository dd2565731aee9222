"""The web site: finished games and ladders, read from the database in a process of its own."""
