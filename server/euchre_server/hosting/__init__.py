"""Runs uploaded bots in sandboxes: taking them in, confining them and seating them."""
