import shutil

import dagster as dg
import pytest
from dagster.components.testing import create_defs_folder_sandbox

from synth_pipeline import EvaluationComponent
from synth_pipeline_tests.orchestration.running import launch
from synth_pipeline_tests.store.project import GOOD

pytestmark = pytest.mark.filterwarnings("ignore::dagster.BetaWarning", "ignore:`parse_obj_as`")


def scaffold(sandbox, **attributes):
    contents = {"type": "synth_pipeline.EvaluationComponent", "attributes": attributes}
    return sandbox.scaffold_component(EvaluationComponent, defs_yaml_contents=contents)


def test_a_defs_yaml_adds_an_evaluation(project, monkeypatch):
    project.retrain(GOOD)
    monkeypatch.setenv("CANDIDATE", str(project.candidate))
    with create_defs_folder_sandbox() as sandbox:
        folder = scaffold(
            sandbox,
            name="people",
            source="source.parquet",
            synthetic={"path": "{{ env.CANDIDATE }}"},
            families=["marginals"],
            thresholds={"ks": {"age": 0.5}},
        )
        shutil.copy(project.given["source"], folder)
        with sandbox.load_component_and_build_defs(defs_path=folder) as (_, defs):
            assert launch(defs).success
        project.given["out"] = sandbox.project_root / "out/people"
        project.assert_released(GOOD)
        assert project.history.load(project.history.released()).settings["thresholds"] == {
            "ks": {"age": 0.5}
        }


@pytest.mark.parametrize(
    ("attributes", "message"),
    [({"tresholds": {}}, "tresholds"), ({"thresholds": {"overal": 1}}, "Did you mean 'overall'")],
)
def test_a_misspelt_attribute_is_named(attributes, message):
    with (
        create_defs_folder_sandbox() as sandbox,
        pytest.raises(Exception, match="Error while") as caught,
    ):
        folder = scaffold(sandbox, source="a.csv", synthetic="b.csv", **attributes)
        with sandbox.load_component_and_build_defs(defs_path=folder):
            pass
    assert message in str(caught.value.__cause__)


def test_quoted_text_stays_text(monkeypatch):
    names, given = ["1.10", "2_1", "None", "True", "[1]", "1e3", "'a'"], {}

    def build(**settings):
        given.update(settings)
        return dg.Definitions()

    monkeypatch.setattr("synth_pipeline.orchestration.component.build_definitions", build)
    with create_defs_folder_sandbox() as sandbox:
        folder = scaffold(
            sandbox,
            source={"path": "/a.csv", "rename": {"a": "1.10"}},
            synthetic="{{ context.project_root }}/b.csv",
            target="None",
            sensitive=names,
            seed="{{ 1 + 1 }}",
        )
        with sandbox.load_component_and_build_defs(defs_path=folder):
            pass
    assert (given["target"], given["sensitive"], given["seed"]) == ("None", names, 2)
    assert given["source"]["rename"] == {"a": "1.10"}
    assert given["synthetic"] == f"{sandbox.project_root}/b.csv"
