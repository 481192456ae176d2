"""spaCy's small English model, with NER only. It always reads all the texts, since starting processes takes time."""

import time
from functools import partial

import spacy
from timing import CORES, Peer, Timing

BATCH_WORDS = 5000
TYPES = {
    "PERSON": "person",
    "GPE": "location",
    "LOC": "location",
    "FAC": "location",
    "ORG": "corporation",
    "PRODUCT": "product",
    "WORK_OF_ART": "creative-work",
}


def load(_encoder: str, _variant: str) -> Peer:
    unused = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    nlp = spacy.load("en_core_web_sm", exclude=unused)

    def run(processes: int, texts: list[str], _limit: float) -> Timing:
        words = len(" ".join(texts).split())
        size = max(1, BATCH_WORDS * len(texts) // words)
        started = time.perf_counter()
        entities = [
            [{"start": e.start_char, "end": e.end_char, "type": TYPES[e.label_]} for e in doc.ents if e.label_ in TYPES]
            for doc in nlp.pipe(texts, batch_size=size, n_process=processes)
        ]
        return Timing(words=words, seconds=time.perf_counter() - started, entities=entities)

    return {f"{processes} processes": partial(run, processes) for processes in sorted({1, CORES})}
