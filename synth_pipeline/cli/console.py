"""Progress and the summary, in the terminal."""

import os
import sys
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from synth_pipeline.errors import printable
from synth_pipeline.gate.card import Card
from synth_pipeline.orchestration.launch import launch
from synth_pipeline.report import summary
from synth_pipeline.settings import Settings
from synth_pipeline.store.history import LATEST_REPORT, RELEASE
from synth_pipeline.store.run import out_folder

if TYPE_CHECKING:
    from dagster import Definitions

_STYLES = {
    "error": "bold red",
    "fail": "bold red",
    "warn": "yellow",
    "pass": "green",
    "skipped": "dim",
}
_MOST_LINES = 5


class _Console(Console):
    """Output that cannot be shown must not change the exit status."""

    def on_broken_pipe(self) -> None:
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def text(self, line: str) -> Text:
        """A user's text, free of markup, escapes, and letters that the terminal lacks."""
        return Text(printable(line).encode(self.encoding, "backslashreplace").decode(self.encoding))


def _show(console: _Console, card: Card, settings: Settings) -> None:
    def table(rows: list[tuple[str, str]]) -> None:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(min_width=len("skipped"))
        grid.add_column(overflow="fold")
        for status, line in rows:
            grid.add_row(Text(status, _STYLES.get(status, "")), console.text(line))
        if rows:
            console.print()
            console.print(grid)

    def first(rows: list[tuple[str, str]]) -> list[tuple[str, str]]:
        more = len(rows) - _MOST_LINES
        return rows[:_MOST_LINES] + [("", f"and {more} more in the report")] * (more > 0)

    passed, folder = card.verdict == "pass", out_folder(settings)
    verdict = ("PASS: released.", "bold green") if passed else ("BLOCK: not released.", "bold red")
    overall = "" if card.overall is None else f" Overall score {card.overall:.3f}."
    console.print(Text.assemble(verdict, f" {summary.headline(card)}{overall}"))
    table([(group.status, f"{group.name:<11} {group.tally}") for group in summary.families(card)])
    table(first([(finding.status, finding.message) for finding in card.findings]))
    table(first([("skipped", line) for line in summary.skips(card)]))
    console.print()
    for label, name in [("Report: ", LATEST_REPORT), ("Release:", RELEASE)][: 1 + passed]:
        console.print(console.text(f"{label} {folder.address(name)}"), soft_wrap=True)


def run_and_show(definitions: "Definitions", job: str, settings: Settings) -> bool:
    """Run the job, print the summary, and say whether the candidate was released."""
    console = _Console(highlight=False)
    with console.status("Starting") as status:
        show_step = status.update if console.is_terminal else console.print
        card = launch(definitions, job, settings, lambda step: show_step(Text(f"Running {step}")))
    _show(console, card, settings)
    return card.verdict == "pass"
