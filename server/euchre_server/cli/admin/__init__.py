"""`euchre admin`: the organiser's commands, for the arena's own machine."""

import typer

from euchre_server.cli.admin import backup, doctor, invite, log, move, owners, prune, void
from euchre_server.cli.admin.season import season

admin = typer.Typer(help="Look after an arena, on its own machine.", rich_markup_mode=None)
admin.command()(doctor.doctor)
admin.command()(invite.invite)
admin.command()(owners.owners)
admin.command()(owners.bots)
admin.command()(owners.replace)
admin.command()(owners.revoke)
admin.command()(owners.ban)
admin.command()(owners.unban)
admin.command()(log.log)
admin.add_typer(season, name="season")
admin.command()(void.void)
admin.command()(backup.backup)
admin.command()(backup.restore)
admin.command()(prune.prune)
admin.command()(move.move)
