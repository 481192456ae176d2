"""Write the transformers library's encoder outputs, which model/encoder's tests are held to.

    python scripts/reference/encoder_outputs.py > model/encoder/testdata/outputs.json

Needs torch and transformers.
"""

import json

import torch
from transformers import AutoModel, AutoTokenizer

ENCODERS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "google-bert/bert-base-cased",
    "FacebookAI/roberta-base",
]
TEXTS = ["Cisplatin-induced nephrotoxicity was rare in Lisbon.", "ok", "Ferry to Tallinn at 6!"]
STRIDE = 37  # every 37th value keeps the file small and meets every position and head


def sequences(name: str) -> list[dict[str, list[int] | list[float]]]:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, dtype=torch.float32).eval()
    rows: list[dict[str, list[int] | list[float]]] = []
    for text in TEXTS:
        ids = tokenizer(text)["input_ids"]
        with torch.no_grad():
            states = model(torch.tensor([ids])).last_hidden_state
        rows.append({"ids": ids, "values": [round(value, 6) for value in states.flatten()[::STRIDE].tolist()]})
    return rows


if __name__ == "__main__":
    print(json.dumps({"stride": STRIDE, "encoders": {name: sequences(name) for name in ENCODERS}}))
