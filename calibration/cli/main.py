"""The `miyar` command. A command's module is loaded only when it runs, so that each starts quickly."""

import atexit
import gc
import io
import sys
from functools import cache
from importlib import import_module
from inspect import cleandoc
from typing import Any

import click

from calibration.cli.options import TEXT, project_option
from calibration.core.errors import MiyarError

# Each command's module, and the first line of its help.
COMMANDS = {
    "demo": ("app_commands", "Make the demo project and open it."),
    "init": ("data_commands", "Make a project with a commented miyar.toml."),
    "import": ("import_commands", "Add items, verdicts and labels: all or nothing."),
    "imports": ("import_commands", "List the imports, with their numbers."),
    "withdraw": ("import_commands", "Take back an import, or set a reviewer's labels aside."),
    "judge": ("judge_commands", "Run a judge of miyar.toml for the verdicts that it lacks."),
    "sample": ("data_commands", "Draw or extend the review queue."),
    "serve": ("app_commands", "Start the app."),
    "status": ("data_commands", "Show progress, disputes and the next command."),
    "report": ("report_commands", "Show agreement, checks and outcomes, of the project or of FILES."),
    "compare": ("compare_commands", "Compare the judges A and B on the same labels, or two runs."),
    "errors": ("improving_commands", "Give every item on which a judge and people disagree, in full."),
    "improve": ("improving_commands", "Rank the ways to a usable judge, in each language."),
    "panel": ("improving_commands", "Make the judge NAME out of stored judges."),
    "tune": ("improving_commands", "Make the judge NAME by rewriting another's prompt."),
    "route": ("improving_commands", "Let a judge settle the answers on which it is sure, and queue the rest."),
    "set": ("improving_commands", "Change one setting of miyar.toml."),
    "rounds": ("decision_commands", "List the rounds in which judges were tested for trust."),
    "decide": ("decision_commands", "Apply the policy, and record the decision for git."),
    "gate": ("decision_commands", "Check a run for CI: FILES, or one of the project's. It changes nothing."),
    "audit": ("decision_commands", "Queue a sample of new runs. Once it is labelled, renew trust or end it."),
    "causes": ("cause_commands", "Show what to mend first."),
    "golden": ("cause_commands", "Add reviewed cases to the golden set."),
    "export": ("data_commands", "Write the ratings, or the items left to label."),
    "backup": ("data_commands", "Copy the project, even while the app runs."),
    "team": ("team_commands", "List the reviewers, or set one's languages."),
    "invite": ("team_commands", "Make the link that signs someone in."),
    "revoke": ("team_commands", "End someone's link. Their labels stay."),
}


@cache
def command_named(name: str) -> click.Command:
    module, summary = COMMANDS[name]
    members = vars(import_module(f"calibration.cli.{module}")).values()
    command = next(each for each in members if isinstance(each, click.Command) and each.name == name)
    command.help = f"{summary}\n\n{cleandoc(command.help or '')}"
    for parameter in command.params:
        if parameter.type is click.STRING:
            parameter.type = TEXT
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return command_named(cmd_name)
        # click looks here for what may have been meant.
        self.commands.update({name: command_named(name) for name in COMMANDS})
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except KeyboardInterrupt:
            raise click.ClickException("Interrupted. Nothing is half stored. Run it again to finish.") from None
        except (MiyarError, OSError) as error:
            from calibration.core.terminal import without_controls

            raise click.ClickException(without_controls(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="miyar")
@project_option
def cli() -> None:
    """Find out whether your LLM judge can be trusted, language by language."""


def main() -> None:
    # A command makes millions of objects and few cycles. Searching them as often as usual takes a fifth of its time.
    gc.set_threshold(200_000)
    # The last search, on the way out, would be a tenth of a quick command.
    atexit.register(gc.freeze)
    # A terminal that cannot show a Hebrew name is no reason to lose the report.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="miyar")
