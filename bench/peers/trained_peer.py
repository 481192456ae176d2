"""A trained token classifier in the transformers pipeline, which finds entities, unlike the other PyTorch peers."""

from functools import partial
from typing import Any

from timing import Batch, Peer, Timing, run_batches
from transformers import logging, pipeline

TYPES = {"PER": "person", "LOC": "location", "ORG": "corporation"}


def renamed(entity: dict[str, Any]) -> dict[str, Any]:
    return {"start": entity["start"], "end": entity["end"], "type": TYPES[entity["entity_group"]]}


def load(model: str, _variant: str) -> Peer:
    logging.set_verbosity_error()
    tag = pipeline("ner", model=model, aggregation_strategy="first", device="cpu")

    def run(size: int, texts: list[str], limit: float) -> Timing:
        groups = [texts[start : start + size] for start in range(0, len(texts), size)]
        found: list[list[dict[str, Any]]] = []
        batches = [Batch(group, len(" ".join(group).split())) for group in groups]
        timing = run_batches(batches, lambda rows: found.extend(tag(rows, batch_size=size)), limit)
        timing.entities = [[renamed(e) for e in entities if e["entity_group"] in TYPES] for entities in found]
        return timing

    return {f"batches of {size}": partial(run, size) for size in (1, 8)}
