"""Commands and flags. Everything heavy is imported late, so that help comes at once."""

import gc
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from synth_pipeline import __version__
from synth_pipeline.errors import InputError, printable
from synth_pipeline.faults import describe_fault

RELEASED, BLOCKED, BAD_INPUT, CRASH, INTERRUPTED = 0, 1, 2, 3, 130
Command = Callable[..., Any]


def _with_exit_status(command: Command) -> Command:
    """Python's own status for a crash is 1, which a deploy script would read as "blocked"."""

    @wraps(command)
    def guarded(**options: Any) -> None:
        try:
            status = command(**options)
        except InputError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            status = BAD_INPUT
        except KeyboardInterrupt:
            status = INTERRUPTED
        except Exception as error:
            if fault := describe_fault(error):
                click.echo(f"Error: {printable(fault)}", err=True)
            else:
                traceback.print_exc()
            status = CRASH
        sys.exit(status)

    return guarded


def _session_flags(command: Command) -> Command:
    for flag in (
        click.option(
            "--state",
            "states",
            multiple=True,
            metavar="COLUMN",
            help="A state column; may be repeated.",
        ),
        click.option("--time", metavar="COLUMN", help="The column that orders a session's rows."),
        click.option(
            "--key", "--session-key", metavar="COLUMN", help="The column that names a session."
        ),
    ):
        command = flag(command)
    return command


def _overlay(given: dict[str, Any], flags: dict[str, Any]) -> dict[str, Any]:
    """Flags win over the file, setting by setting."""
    groups = {
        "key": "sessions",
        "time": "sessions",
        "states": "sessions",
        "device": "compute",
        "threads": "compute",
    }
    for name, value in flags.items():
        if value in (None, ()):
            continue
        if name in groups:
            if isinstance(given.setdefault(groups[name], {}), dict):  # else validation refuses it
                given[groups[name]][name] = value
        elif name in ("source", "synthetic", "holdout") and isinstance(given.get(name), dict):
            given[name] |= {"path": value, "asset": None}
        else:
            given[name] = value
    return given


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Decide whether a synthetic table may ship.

    Exit status: 0 released, 1 blocked, 2 bad input or settings, 3 a crash or a machine fault.
    """
    gc.set_threshold(200_000)  # Dagster's imports and wide scorecards make many lasting objects


@main.command()
@click.argument("settings_file", required=False)
@click.option("--source", metavar="PATH", help="The real table that the generator learned from.")
@click.option("--synthetic", metavar="PATH", help="The candidate.")
@click.option("--holdout", metavar="PATH", help="Real rows that the generator never saw.")
@click.option("--out", metavar="DIR", help="A folder or URL for the results. [default: out/NAME]")
@click.option("--name", metavar="NAME", help="The evaluation's name. [default: evaluation]")
@_session_flags
@click.option("--entity", metavar="COLUMN", help="The column that says whose row it is.")
@click.option("--target", metavar="COLUMN", help="The column to predict, for ML utility.")
@click.option(
    "--sensitive", multiple=True, metavar="COLUMN", help="A secret column; may be repeated."
)
@click.option(
    "--family",
    "families",
    multiple=True,
    metavar="NAME",
    help="Run only this family; may be repeated.",
)
@click.option("--sdv-metadata", metavar="PATH", help="An SDV metadata file.")
@click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), help="Where the LSTM trains.")
@click.option("--threads", type=int, help="[default: the cores that it may use]")
@click.option("--seed", type=int, help="[default: 0]")
@_with_exit_status
def run(settings_file: str | None, **flags: Any) -> int:
    """Score a candidate, and release it if it passes."""
    from synth_pipeline.cli.console import run_and_show
    from synth_pipeline.orchestration.definitions import definitions_for
    from synth_pipeline.settings.files import load_settings
    from synth_pipeline.steps import resolve_settings

    given = _overlay(load_settings(settings_file) if settings_file else {}, flags)
    for role in ("source", "synthetic"):
        if role not in given:
            raise InputError(f"Give --{role}, or a settings file that has `{role}`.")
    settings = resolve_settings(given)
    for role, table in settings.tables.items():
        if table.asset:
            raise InputError(f"Give --{role}: the command cannot load the asset {table.asset}.")
    return RELEASED if run_and_show(definitions_for(settings), settings.name, settings) else BLOCKED


@main.command()
@click.option("--out", default="out/flights", show_default=True, metavar="DIR")
@click.option("--bad", is_flag=True, help="Use the bad generator, which is blocked.")
@_with_exit_status
def example(out: str, bad: bool) -> int:
    """Train a small generator on real flights, and gate its output."""
    from synth_pipeline.cli.console import run_and_show
    from synth_pipeline.example.project import JOB, example_definitions, example_settings

    settings = example_settings(out)
    return RELEASED if run_and_show(example_definitions(settings, bad), JOB, settings) else BLOCKED


@main.command()
@click.argument("source")
@_session_flags
@click.option("--table", metavar="NAME", help="The table in a database, or the worksheet.")
@click.option("--encoding", metavar="NAME", help="[default: utf-8]")
@click.option("--delimiter", metavar="CHARACTER")
@click.option("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y.")
@click.option("--max-expansion", metavar="TIMES", help="How far a compressed file may expand.")
@_with_exit_status
def init(source: str, key: str, time: str, states: tuple[str, ...], **reading: str | None) -> int:
    """Print a settings file with the kinds inferred from SOURCE, to edit."""
    from synth_pipeline.cli.starter import starter_settings

    options = {name: value for name, value in reading.items() if value}
    given = {"source": {"path": source, **options} if options else source}
    click.echo(
        starter_settings(
            _overlay(given, {"key": key, "time": time, "states": list(states) or None})
        ),
        nl=False,
    )
    return RELEASED
