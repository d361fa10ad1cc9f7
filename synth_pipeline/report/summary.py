"""What the report, the terminal and Dagster all say about a scorecard."""

from collections import Counter
from dataclasses import dataclass

from synth_pipeline.gate.card import Card
from synth_pipeline.gate.checks import Check
from synth_pipeline.gate.findings import Finding
from synth_pipeline.metrics.registry import FAMILIES


@dataclass(frozen=True)
class Group:
    """Some checks, the worst first."""

    name: str
    checks: list[Check]

    @classmethod
    def of(cls, name: str, checks: list[Check]) -> "Group":
        return cls(name, sorted(checks, key=lambda check: check.rank))

    @property
    def status(self) -> str:
        return self.checks[0].status if self.checks else "skipped"

    @property
    def tally(self) -> str:
        counts = Counter(check.status for check in self.checks)
        return ", ".join(f"{count:,} {status}" for status, count in counts.items())


def families(card: Card) -> list[Group]:
    """The families that have checks."""
    groups = (Group.of(name, [c for c in card.checks if c.family == name]) for name in FAMILIES)
    return [group for group in groups if group.checks]


def headline(card: Card) -> str:
    """The verdict's reason in a sentence."""
    counts = Counter(check.status for check in card.checks)
    judged = len(card.checks) - counts["skipped"]
    if card.verdict == "block":
        faults = sum(finding.status != "warn" for finding in card.findings)
        failed = counts["fail"] + counts["error"]
        return (
            f"{failed:,} of {judged:,} checks failed, from {faults} finding{'s' * (faults != 1)}."
        )
    warnings = f", {counts['warn']:,} with a warning" if counts["warn"] else ""
    attacked = any(check.family == "privacy" and check.status != "skipped" for check in card.checks)
    privacy = "These attacks found no leak." if attacked else "Privacy was not tested."
    return f"{judged:,} checks passed{warnings}. {privacy}"


def related(finding: Finding) -> str:
    """The other checks that a finding explains."""
    parts = [name + f" ({count:,})" * (count > 1) for name, count in finding.related.items()]
    more = f" and {len(parts) - 4} more" if len(parts) > 4 else ""
    return f"Also shows in {', '.join(parts[:4])}{more}." if parts else ""


def skips(card: Card) -> list[str]:
    """One line for each reason that checks were skipped."""
    reasons: dict[str, Counter[str]] = {}
    for check in card.checks:
        if check.status == "skipped":
            reason = check.message.rpartition("Skipped, because ")[2]
            reasons.setdefault(reason, Counter())[check.metric] += 1
    return [
        ", ".join(name + f" ({n:,})" * (n > 1) for name, n in metrics.items()) + f": {reason}"
        for reason, metrics in reasons.items()
    ]
