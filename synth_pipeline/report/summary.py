"""What the report, the terminal and Dagster all say about a scorecard."""

from collections import Counter
from dataclasses import dataclass

from synth_pipeline.gate.card import Card
from synth_pipeline.gate.checks import DEFAULT_STATUS, PARTLY_SKIPPED, Check
from synth_pipeline.gate.findings import Finding
from synth_pipeline.metrics.registry import FAMILIES
from synth_pipeline.metrics.wording import listed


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
    return f"{judged:,} checks passed{warnings}. {privacy_statement(card)}"


def privacy_statement(card: Card) -> str:
    """What a passing scorecard shows about leaks, and what it leaves open."""
    checks = [check for check in card.checks if check.family == "privacy"]
    if all(check.status == "skipped" for check in checks):
        return "Privacy was not tested."
    loosened = [check for check in checks if check.figures.get(DEFAULT_STATUS) in ("fail", "warn")]
    statements = {
        "Privacy limits were loosened for": loosened,
        "Privacy warnings:": [check for check in checks if check.status == "warn"],
    }
    parts = [] if any(statements.values()) else ["These attacks found no leak."]
    statements["Not run:"] = [check for check in checks if check.status == "skipped"]
    statements["Run only in part:"] = [c for c in checks if PARTLY_SKIPPED in c.figures]
    parts += [f"{start} {_names(own)}." for start, own in statements.items() if own]
    if public := card.settings.get("public"):
        parts.append(f"Declared public, and not searched for: {listed(public)}.")
    return " ".join(parts)


def _names(checks: list[Check]) -> str:
    """Each metric once, with its first few columns."""
    columns: dict[str, list[str]] = {}
    for check in checks:
        columns.setdefault(check.metric, []).extend(check.subject)
    return ", ".join(name + f" ({listed(own)})" * bool(own) for name, own in columns.items())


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
