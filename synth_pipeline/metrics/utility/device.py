"""Where the LSTM trains."""

from synth_pipeline.errors import InputError
from synth_pipeline.settings import Device


def resolve_device(device: Device) -> str:
    """`cpu` or `cuda`. Asking for a GPU that is not there is an error, never a fall-back."""
    if device == "cpu":
        return device
    from synth_pipeline.algorithms.lstm import cuda_available

    if cuda_available():
        return "cuda"
    if device == "cuda":
        raise InputError(
            "The device is `cuda`, but torch finds no GPU here. Choose `cpu` or `auto`, "
            "or install a CUDA build of torch on a machine that has one."
        )
    return "cpu"
