import pytest

from synth_pipeline import evaluate
from synth_pipeline_tests.samples import blockers


@pytest.fixture(params=[True, False], ids=["holdout", "no holdout"])
def leaks(request):
    """The privacy checks that block, with the holdout and without it."""

    def blocking(source, synthetic, holdout, **settings):
        given = holdout if request.param else None
        card = evaluate(source, synthetic, given, families=["privacy"], **settings)
        assert [check.message for check in card.checks if check.status == "error"] == []
        return blockers(card)

    return blocking
