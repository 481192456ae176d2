"""What the peers share: batches, and how they are timed."""

import os
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

CORES = len(os.sched_getaffinity(0))
# A bare encoder reads sequences as long as ours does, so that both do the same attention.
MOST_PIECES = int(os.environ.get("SEQUENCE_PIECES", "512"))


@dataclass
class Timing:
    """The work done within a time limit. A text's latency is the time that its batch took."""

    words: float = 0
    pieces: int = 0
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    entities: list[list[dict[str, Any]]] | None = None


# A peer has a way to run for each of its settings. Each takes texts and a time limit.
Peer = dict[str, Callable[[list[str], float], Timing]]


@dataclass
class Batch:
    rows: list[Any]
    words: float
    pieces: int = 0


def run_batches(batches: Sequence[Batch], run: Callable[[list[Any]], Any], limit: float, threads: int = 1) -> Timing:
    """Run batches for limit seconds, and at least one on each thread."""

    def timed(index: int) -> float | None:
        began = time.perf_counter()
        if began - started > limit and index >= threads:
            return None
        run(batches[index].rows)
        return time.perf_counter() - began

    started = time.perf_counter()
    if threads == 1:
        took = [timed(index) for index in range(len(batches))]
    else:
        with ThreadPoolExecutor(threads) as pool:
            took = list(pool.map(timed, range(len(batches))))
    timing = Timing(seconds=time.perf_counter() - started)
    for batch, seconds in zip(batches, took, strict=True):
        if seconds is not None:
            timing.words += batch.words
            timing.pieces += batch.pieces
            timing.latencies += [seconds] * len(batch.rows)
    return timing


def sorted_batches(tokenizer: Any, texts: list[str], budget: int) -> list[Batch]:
    """Batch piece ids by length, about budget pieces each. They are shuffled, so that any first few are a fair sample.

    A text that is too long for the encoder is cut into sequences that fit.
    """
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_PIECES)
    sequences = []
    for text in texts:
        first = tokenizer.encode(text)
        parts = [part.ids for part in [first, *first.overflowing]]
        pieces = sum(map(len, parts))
        sequences += [(ids, len(text.split()) * len(ids) / pieces) for ids in parts]
    batches: list[Batch] = []
    for ids, words in sorted(sequences, key=lambda sequence: len(sequence[0])):
        if not batches or batches[-1].pieces + len(ids) > budget:
            batches.append(Batch([], 0))
        batches[-1].rows.append(ids)
        batches[-1].words += words
        batches[-1].pieces += len(ids)
    random.Random(1).shuffle(batches)
    return batches


def padded(rows: list[list[int]]) -> tuple[list[list[int]], list[list[int]]]:
    """Return ids and their attention mask."""
    longest = max(map(len, rows))
    ids = [row + [0] * (longest - len(row)) for row in rows]
    return ids, [[1] * len(row) + [0] * (longest - len(row)) for row in rows]
