"""onnxruntime sessions on the chosen device, and the threads that keep them busy."""

import math
import os
from pathlib import Path

import onnxruntime

from kgx.errors import ModelError
from kgx.options import Device

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_INSTALL_CUDA = 'run pip uninstall onnxruntime, then pip install "onnxruntime-gpu[cuda,cudnn]", or use --device cpu'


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
    use_cuda = device != Device.CPU and _CUDA in onnxruntime.get_available_providers()
    if use_cuda:
        onnxruntime.preload_dlls()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers=[_CUDA, _CPU] if use_cuda else [_CPU])
    except Exception as error:  # the library's errors have no common base
        raise ModelError(f"Cannot load the model {path}: it is missing or damaged.") from error
    # onnxruntime falls back to the CPU without raising.
    if device == Device.CUDA and _CUDA not in session.get_providers():
        raise ModelError(f"CUDA is not available: {_INSTALL_CUDA}.")
    return session
