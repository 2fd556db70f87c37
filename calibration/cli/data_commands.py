"""The commands that make a project, draw its queue, and empty it into files."""

from pathlib import Path
from typing import Any

import click

from calibration import Project
from calibration.cli.options import FILE, json_option, project_folder, project_option
from calibration.cli.output import say, show
from calibration.cli.suggesting import suggest
from calibration.core.config import CONFIG_FILE
from calibration.core.shell import shell_word
from calibration.exporting.terminal import backup_lines, export_lines
from calibration.labelling.terminal import sample_lines
from calibration.reports import terminal
from calibration.reports.next_step import after_sample
from calibration.store.gitignore import IGNORE_FILE, IGNORED, mentions_database


@click.command()
@project_option
def init() -> None:
    existed = (project_folder() / CONFIG_FILE).exists()
    project = Project.init(project_folder())
    say(f"{project.folder.resolve()} is {'already' if existed else 'now'} a miyar project.")
    if not mentions_database(project.folder):
        say(f"Note: the database holds your items' text. Add this line to {IGNORE_FILE}: {IGNORED}", err=True)
    suggest(project.status().next)


@click.command()
@click.option(
    "--fraction",
    type=float,
    metavar="X",
    help="The share of judged items to queue. Default: 0.2, or enough to earn trust.",
)
@click.option("--seed", type=int, metavar="N", help="The same seed draws the same items. Default: miyar.toml's.")
@click.option(
    "--judge", metavar="NAME", help="The judge whose items are drawn. Answers that it failed are drawn more often."
)
@click.option("--criterion", metavar="C", help="Default: the only one judged, else faithfulness.")
@click.option(
    "--quota",
    "quotas",
    multiple=True,
    metavar="COLUMN=VALUE:N",
    help="Queue at least N items with this value in this column. Repeatable.",
)
@click.option("--more", type=int, default=0, metavar="N", help="Add N items to the queue.")
@click.option("--next", "next_checkpoint", is_flag=True, help="Add as many items as the next check for trust needs.")
@click.option("--language", metavar="TAG", help="Add items in this language only.")
@click.option("--overlap", type=float, metavar="X", help="The share of new items for two reviewers. Default: 0.1.")
@click.option("--for-gate", is_flag=True, help="Queue just the answers that the gate needs labelled.")
@click.option("--run", metavar="NAME", help="With --for-gate: the run to check. Default: the newest.")
@click.option(
    "--fail-under",
    type=float,
    metavar="X",
    help="With --for-gate: the lowest pass rate allowed. Default: miyar.toml's.",
)
@click.option("--baseline", metavar="RUN", help="With --for-gate: the run that it is compared with.")
@project_option
@json_option
def sample(as_json: bool, **options: Any) -> None:
    result = Project(project_folder()).sample(**options)
    show(result, sample_lines(result, for_gate=options["for_gate"]), as_json=as_json)
    suggest(*after_sample(result, for_gate=options["for_gate"]), as_json=as_json)


@click.command()
@project_option
@json_option
def status(as_json: bool) -> None:
    result = Project(project_folder()).status()
    show(result, terminal.status_lines(result), as_json=as_json)
    suggest(result.next, as_json=as_json)


@click.command()
@click.option("--out", required=True, type=FILE, metavar="FILE", help="Ends in .jsonl, .csv, .xlsx or .parquet.")
@click.option("--todo", is_flag=True, help="Only the queue's open items, to label in a spreadsheet.")
@click.option(
    "--reviewer", metavar="NAME", help="Whose --todo sheet it is. Adds the items that want a second reviewer."
)
@click.option("--force", is_flag=True, help="Replace FILE even if it holds ratings that the project lacks.")
@project_option
@json_option
def export(out: Path, todo: bool, reviewer: str | None, force: bool, as_json: bool) -> None:
    result = Project(project_folder()).export(out, todo=todo, reviewer=reviewer, force=force)
    show(result, export_lines(result), as_json=as_json)
    path = shell_word(str(out))
    if not todo:
        suggest(f"miyar report {path}", as_json=as_json)
    elif result.rows:
        suggest(
            f"miyar import {path}{'' if reviewer else ' --reviewer NAME'}", "bring it back filled in", as_json=as_json
        )
    else:
        suggest("miyar sample", "queue items, since none is open", as_json=as_json)


@click.command()
@click.option("--out", type=FILE, metavar="DIR", help="A new folder. Default: one in miyar-backups, named by the time.")
@project_option
@json_option
def backup(out: Path | None, as_json: bool) -> None:
    result = Project(project_folder()).backup(out)
    show(result, backup_lines(result), as_json=as_json)
    suggest("miyar status", "look inside it", as_json=as_json, folder=Path(result.path))
