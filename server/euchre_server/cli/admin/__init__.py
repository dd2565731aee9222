"""`euchre admin`: the organiser's commands, for the arena's own machine."""

import typer

from euchre_server.cli.admin import doctor, log

admin = typer.Typer(help="Look after an arena, on its own machine.", rich_markup_mode=None)
admin.command()(doctor.doctor)
admin.command()(log.log)
