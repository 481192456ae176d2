"""Time the transformers pipeline on a JSON list of texts from standard input.

Prints {"setting": seconds} for each batch size. The texts are taken as they come, as on a stream. The head is
untrained, which costs the same, and is made to answer "O" so that the pipeline has no entities to assemble.
"""

import json
import sys
import time

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, logging, pipeline

LABELS = ["O"] + [f"{place}-{kind}" for kind in range(6) for place in "BI"]
BATCH_SIZES = [1, 8, 32]


def seconds_by_setting(encoder: str, texts: list[str]) -> dict[str, float]:
    model = AutoModelForTokenClassification.from_pretrained(encoder, id2label=dict(enumerate(LABELS)))
    with torch.no_grad():
        model.classifier.bias[0] = 100
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    tag = pipeline("ner", model=model, tokenizer=tokenizer, aggregation_strategy="simple", device="cpu")
    tag(texts[:64], batch_size=8)
    seconds = {}
    for batch_size in BATCH_SIZES:
        started = time.perf_counter()
        tag(texts, batch_size=batch_size)
        seconds[f"batches of {batch_size}"] = time.perf_counter() - started
    return seconds


if __name__ == "__main__":
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    print(json.dumps(seconds_by_setting(sys.argv[1], json.load(sys.stdin))))
