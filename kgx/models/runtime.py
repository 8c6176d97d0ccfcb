"""onnxruntime sessions on the chosen device, and the threads that keep them busy."""

import math
import os
from contextlib import redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import onnxruntime

from kgx.errors import ModelError
from kgx.options import Device

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_CUDA_FIRST = [_CUDA, _CPU]
_INSTALL_CUDA = 'pip uninstall -y onnxruntime && pip install onnx "onnxruntime-gpu[cuda,cudnn]"'
# An LSTM, as that needs cuDNN too.
_TINY_GRAPH = """<ir_version: 8, opset_import: ["": 18]> tiny (float[1, 1, 1] x) => (float[1, 1, 1, 1] y)
    <float[1, 4, 1] w = {0, 0, 0, 0}> { y = LSTM <hidden_size = 1> (x, w, w) }"""
_FATAL_ONLY = 4


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):
        return cores


def open_session(path: Path, device: Device) -> onnxruntime.InferenceSession:
    """A one-thread session. Callers run it from several threads, which keeps results the same on any core count."""
    on_gpu = uses_gpu(device)
    try:
        if not on_gpu:
            return cpu_session(path)
        from kgx.models.widening import widened

        return _session(widened(path), _CUDA_FIRST)
    except Exception as error:  # the library's errors have no common base
        if on_gpu and path.is_file():
            raise ModelError(
                f"Cannot load the model {path} on the GPU: free some of its memory, or use --device cpu."
            ) from error
        raise ModelError(f"Cannot load the model {path}: it is missing or damaged.") from error


def cpu_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    # On a CPU, that fused operator takes six times as long as its two parts.
    return _session(model, [_CPU], disabled_optimizers=["SkipLayerNormFusion"])


def uses_gpu(device: Device) -> bool:
    if device == Device.CUDA and not _cuda_works():
        raise ModelError(
            f"CUDA is not available: on a machine with an NVIDIA GPU, run {_INSTALL_CUDA}; or use --device cpu."
        )
    return device != Device.CPU and _cuda_works()


@cache
def _cuda_works() -> bool:
    """Tried on a tiny graph, as onnxruntime lists CUDA with no GPU present, and then falls back without raising."""
    if _CUDA not in onnxruntime.get_available_providers() or not find_spec("onnx"):
        return False
    from onnx.parser import parse_model

    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    try:
        with redirect_stdout(None):  # it prints its complaints there, among the user's data
            onnxruntime.preload_dlls()
            session = _session(parse_model(_TINY_GRAPH).SerializeToString(), _CUDA_FIRST)
            session.run(None, {"x": [[[1.0]]]})
    except Exception:
        return False
    return _CUDA in session.get_providers()


def _session(model: Path | bytes, providers: list[str], **settings: object) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = _FATAL_ONLY
    return onnxruntime.InferenceSession(model, options, providers, enable_fallback=False, **settings)
