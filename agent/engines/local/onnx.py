"""One way to open an ONNX model, suited to a small machine that mostly waits."""

from pathlib import Path

import onnxruntime

from agent import heap


def open_session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Threads may spin within a run, but must leave the cores to the other engines after it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Keeps int8 sums from saturating on x86 processors that lack VNNI.
    options.add_session_config_entry("session.x64quantprecision", "1")
    # Input lengths vary, so an arena would only hold on to the longest one's memory.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    onnxruntime.set_seed(0)  # Piper draws random numbers, and a replay should come out the same
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    heap.trim()  # loading leaves behind as much again as the model
    return session
