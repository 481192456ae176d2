"""PyTorch: the transformers pipeline, or the bare encoder in bf16."""

from functools import partial

import torch
from timing import MOST_PIECES, Batch, Peer, Timing, padded, run_batches, sorted_batches
from tokenizers import Tokenizer
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer, logging, pipeline

LABELS = ["O"] + [f"{place}-{kind}" for kind in range(6) for place in "BI"]


def load(encoder: str, variant: str) -> Peer:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return {"pipeline": load_pipeline, "bf16": load_bf16}[variant](encoder)


def load_pipeline(encoder: str) -> Peer:
    """Texts are taken as they come, as on a stream.

    The head is untrained, which costs the same, and answers "O" so that the pipeline has no entities to assemble.
    """
    model = AutoModelForTokenClassification.from_pretrained(encoder, id2label=dict(enumerate(LABELS)))
    with torch.no_grad():
        model.classifier.bias[0] = 100
    tokenizer = AutoTokenizer.from_pretrained(encoder, model_max_length=MOST_PIECES)
    tag = pipeline("ner", model=model, tokenizer=tokenizer, aggregation_strategy="simple", stride=0, device="cpu")

    def run(size: int, texts: list[str], limit: float) -> Timing:
        groups = [texts[start : start + size] for start in range(0, len(texts), size)]
        batches = [Batch(group, len(" ".join(group).split())) for group in groups]
        return run_batches(batches, lambda rows: tag(rows, batch_size=size), limit)

    def run_if_short(size: int, texts: list[str], limit: float) -> Timing:
        """Large batches of abstracts only add padding, and would take a minute to show it."""
        return run(size, texts, limit) if len(" ".join(texts[:size])) < 8000 else Timing(seconds=1)

    return {"one at a time": partial(run, 1)} | {f"batches of {size}": partial(run_if_short, size) for size in (8, 32)}


def load_bf16(encoder: str) -> Peer:
    model = AutoModel.from_pretrained(encoder, add_pooling_layer=False).to(torch.bfloat16).eval()
    tokenizer = Tokenizer.from_pretrained(encoder)

    def encode(rows: list[list[int]]) -> None:
        ids, mask = padded(rows)
        with torch.inference_mode():
            model(input_ids=torch.tensor(ids), attention_mask=torch.tensor(mask))

    def run(budget: int, texts: list[str], limit: float) -> Timing:
        return run_batches(sorted_batches(tokenizer, texts, budget), encode, limit)

    return {f"sorted, {budget} pieces a batch": partial(run, budget) for budget in (256, 1024)}
