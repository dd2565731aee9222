"""Local matches: mirrored deals between bots on this machine, with no arena."""
