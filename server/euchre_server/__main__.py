"""`python -m euchre_server` is the `euchre` command."""

from euchre_server.cli.main import main

if __name__ == "__main__":
    main()
