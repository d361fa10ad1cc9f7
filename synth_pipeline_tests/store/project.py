"""A folder with a small source, a candidate and an `out`, for every test above the metrics."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from synth_pipeline.metrics.registry import metrics_for
from synth_pipeline.steps import resolve_settings
from synth_pipeline.store.history import RELEASE, History
from synth_pipeline.store.run import StoredRun, out_folder


def people(seed, rows=1000, older=0):
    random = np.random.default_rng(seed)
    age = random.normal(40 + older, 10, rows).round(1)
    return pd.DataFrame({"age": age, "city": random.choice(["Bern", "Lyon", "Pisa"], rows)})


GOOD, ALSO_GOOD, BAD = people(1), people(2), people(3, older=20)


class Project:
    def __init__(self, folder: Path, **settings):
        self.folder, self.out = folder, folder / "out"
        self.candidate = folder / "candidate.parquet"
        people(0).to_parquet(folder / "source.parquet")
        self.given = {
            "name": "people",
            "source": str(folder / "source.parquet"),
            "synthetic": str(self.candidate),
            "out": str(self.out),
            "families": ["marginals"],
        } | settings

    def retrain(self, table):
        table.to_parquet(self.candidate)

    def settings(self, **changes):
        return resolve_settings(self.given | changes)

    def settings_file(self, **changes):
        file = self.folder / "evaluation.yaml"
        file.write_text(yaml.safe_dump(self.given | changes))
        return file

    @property
    def history(self):
        return History(out_folder(self.settings()))

    def snapshot(self, run_id, table, **changes):
        """A run without Dagster, that has taken its snapshots."""
        self.retrain(table)
        run = StoredRun(self.settings(**changes), run_id)
        for role in run.settings.tables:
            run.take_snapshot(role)
        return run

    def score(self, run_id, table=None, **changes):
        """Take a run up to its scorecard. Without a table, it has its snapshots already."""
        if table is not None:
            self.snapshot(run_id, table, **changes)
        run = StoredRun(self.settings(**changes), run_id)
        run.align()
        for metric in metrics_for(run.settings):
            run.keep(run.measure(metric))
        return run.score()

    def release(self, run_id, **changes):
        return StoredRun(self.settings(**changes), run_id).release()

    def ship(self, run_id, table, **changes):
        card = self.score(run_id, table, **changes)
        assert self.release(run_id, **changes).card.id == card.id
        return card

    def assert_released(self, *allowed):
        """The release is one of these tables, whole, and leads to the scorecard that passed it."""
        history = self.history
        assert history.folder.exists(RELEASE) == bool(allowed)
        if allowed:
            card = history.load(history.released())
            assert card.verdict == "pass"
            for name in (RELEASE, f"snapshots/{card.inputs['synthetic']['hash']}.parquet"):
                with history.folder.open(name) as file:
                    table = pd.read_parquet(file)
                allowed = [one for one in allowed if table.equals(one)]
                assert allowed, f"{name} holds another table"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
