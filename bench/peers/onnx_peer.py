"""The bare encoder in ONNX Runtime, in int8, on batches sorted by length."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy
import onnxruntime
from timing import CORES, Peer, Timing, padded, run_batches, sorted_batches
from tokenizers import Tokenizer

EXPORTER = Path(__file__).with_name("onnx_export.py")


def load(encoder: str, _variant: str) -> Peer:
    path = Path(os.environ["ONNX_MODELS"], f"{encoder.replace('/', '--')}-{onnxruntime.__version__}.onnx")
    if not path.exists():  # in a process of its own, so that its memory isn't counted
        subprocess.run([sys.executable, "-Wignore", EXPORTER, encoder, path], check=True, stdout=2)
    tokenizer = Tokenizer.from_pretrained(encoder)
    sessions: dict[int, onnxruntime.InferenceSession] = {}

    def run(callers: int, budget: int, texts: list[str], limit: float) -> Timing:
        if callers not in sessions:
            sessions.clear()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = CORES // callers
            sessions[callers] = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

        def encode(rows: list[list[int]]) -> None:
            ids, mask = padded(rows)
            sessions[callers].run(None, {"input_ids": numpy.array(ids), "attention_mask": numpy.array(mask)})

        return run_batches(sorted_batches(tokenizer, texts, budget), encode, limit, callers)

    sharing = {1: "all cores on a batch", CORES: "a batch on each core"}
    return {
        f"{how}, {budget} pieces": partial(run, callers, budget)
        for callers, how in sharing.items()
        for budget in (256, 1024)
    }
