"""What a BOT on the command line is, and how it is built, given a version and run."""
