"""The arena: arbiter, ladders, local matches and the command line. Not a public API."""
