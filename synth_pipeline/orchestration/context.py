"""What every step of one evaluation needs: its keys, its resources, and its view of the store."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import dagster as dg
from pydantic import Field

from synth_pipeline.errors import InputError
from synth_pipeline.faults import MachineFault, machine_faults
from synth_pipeline.metrics.run import describe_crash
from synth_pipeline.settings import Settings
from synth_pipeline.store.run import Memory, Refused, StoredRun

BAD_INPUT = "bad_input"


class DeviceResource(dg.ConfigurableResource):
    """Where the LSTM trains. It has one field, as run config resets those that it leaves out."""

    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="`cuda` without a GPU is an error; `auto` takes one if there is one."
    )


def asset_key(settings: Settings, name: str) -> dg.AssetKey:
    return dg.AssetKey([settings.name, name])


def device_key(settings: Settings) -> str:
    """Resource keys are global, so each evaluation has its own."""
    return f"{settings.name}_device"


def memory_key(settings: Settings) -> str:
    return f"{settings.name}_memory"


def resources(settings: Settings) -> dict[str, Any]:
    memory = dg.ResourceDefinition(
        lambda _: Memory(), description="Spares steps that run in one process from repeating work."
    )
    return {
        device_key(settings): DeviceResource(device=settings.compute.device),
        memory_key(settings): memory,
    }


def spec(settings: Settings, name: str, about: str, deps: list[str], **more: Any) -> dg.AssetSpec:
    """An asset of this evaluation that depends on others of it."""
    return dg.AssetSpec(
        asset_key(settings, name),
        description=about,
        deps=[asset_key(settings, dep) for dep in deps] + more.pop("upstream", []),
        group_name=f"{settings.name}_{more.pop('group', 'tables')}",
        **more,
    )


def step(
    settings: Settings, name: str, specs: list[dg.AssetSpec], **more: Any
) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """One step that makes these assets. Of several, any may be selected."""
    several = len(specs) > 1
    return dg.multi_asset(
        name=f"{settings.name}__{name}",
        specs=[one.replace_attributes(skippable=several) for one in specs],
        can_subset=several,
        required_resource_keys={device_key(settings), memory_key(settings)},
        **more,
    )


def _parents(context: dg.AssetExecutionContext) -> list[str]:
    """The runs that this one executes again, nearest first."""
    parents: list[str] = []
    run: dg.DagsterRun | None = context.run
    while run and run.parent_run_id:
        parents.append(run.parent_run_id)
        run = context.instance.get_run_by_id(run.parent_run_id)
    return parents


@contextmanager
def stored_run(
    settings: Settings, context: dg.AssetExecutionContext, before_verdict: bool = True
) -> Iterator[StoredRun]:
    """This run's view of the store.

    Bad input and refusals fail the step for good, with a plain message. A fault of the machine
    fails it too, and may be retried. A failure `before_verdict` replaces the latest report.
    """
    device = getattr(context.resources, device_key(settings)).device
    compute = settings.compute.model_copy(update={"device": device})
    settings = settings.model_copy(update={"compute": compute})
    memory, run = getattr(context.resources, memory_key(settings)), None
    try:
        with machine_faults():
            run = StoredRun(settings, context.run.run_id, memory, _parents(context))
            yield run
    except Refused as error:
        raise dg.Failure(str(error), {BAD_INPUT: False}, allow_retries=False) from None
    except Exception as error:
        if run and before_verdict:
            explained = isinstance(error, InputError | MachineFault)
            run.report_stop(str(error) if explained else f"A crash: {describe_crash(error)}.")
        if isinstance(error, InputError):
            raise dg.Failure(str(error), {BAD_INPUT: True}, allow_retries=False) from None
        raise
