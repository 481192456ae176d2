"""Write the piece ids that Hugging Face's tokenizers give for some awkward words.

The tests of model/tokenize hold the Go tokenizers to these. To make them again,
with transformers installed:

    python scripts/reference/piece_ids.py > model/tokenize/testdata/piece_ids.jsonl
"""

import html
import json
import re
import unicodedata

from transformers import AutoTokenizer, PreTrainedTokenizerBase

# Each encoder, and what goes before a word: byte-level BPE expects running text.
ENCODERS = {
    "sentence-transformers/all-MiniLM-L6-v2": "",
    "google-bert/bert-base-cased": "",
    "FacebookAI/roberta-base": " ",
}
MAX_WORD_PIECES = 16

# Each of these is one word to the Go splitter.
WORDS = [
    # Case, digits and rare spellings.
    *["the", "Lisbon", "NATO", "iPhone", "CsA", "2026", "p53", "H1N1", "3rd"],
    *["acetylsalicylic", "Antananarivo", "sooooooo", "aaaaaaa", "SEP", "unk"],
    # Past the cap on pieces, and on both sides of BERT's limit of 100 characters.
    *["q7" * 20, "z" * 100, "z" * 101, "é" * 100, "ab" * 400],
    # Accents composed and not, and letters with unusual case mappings.
    *["Café", "Cafe\u0301", "Nguyễn", "Nguye\u0302\u0303n", "x\u0323\u0307"],
    *["İzmir", "Diyarbakır", "Straße", "STRAẞE", "ΟΔΟΣ", "ǅep", "\u212bngström"],
    *["Łódź", "ﬁnal", "Ｔｏｋｙｏ", "𝐁𝐨𝐥𝐝", "\u0301"],
    # Science.
    *["β", "α1", "\u00b5g", "\u03bcg", "m²", "½", "°", "±", "≥", "=\u0338"],
    # Other scripts.
    *["Москва", "Київ", "القاهرة", "שָׁלוֹם", "मुंबई", "กรุงเทพ", "서울", "\u1109\u1165"],
    *["北", "鑫", "\U00020bb7", "\uf900", "々", "がっこう", "カフェ", "，", "。"],
    # Punctuation, some of it folded to ASCII.
    *list("'\"-_.@#$^`<[&"),
    *list("\u2018\u2019\u201c\u201d\u201e\u2010\u2011\u2013\u2014\u2212…«¿€™"),
    # Emoji: astral, styled, toned, joined, flags and a keycap.
    *["🚲", "❤\ufe0f", "👍🏽", "👩\u200d🔬", "🇵🇹", "1\ufe0f\u20e3"],
    # Invisible characters, escapes, and what BERT's cleaning removes.
    *["Buda\u200dpest", "co\u00adoperate", "e\u200b\u0301", "\ufffd", "\ue000"],
    *["&amp;", "&gt;", "&#39;", "&#x1F600;", "&rsquo;", "Caf&eacute;"],
]

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff]")
TO_ASCII = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
)


def normalize(word: str) -> str:
    """Return a word as the model is to see it."""
    visible = INVISIBLE.sub("", html.unescape(word))
    return unicodedata.normalize("NFC", visible.translate(TO_ASCII))


def piece_ids(tokenizer: PreTrainedTokenizerBase, text: str) -> list[int]:
    """Return the ids of one word: at least one, and no more than the cap."""
    ids: list[int] = tokenizer.encode(text, add_special_tokens=False)
    if not ids:
        ids = tokenizer.encode(str(tokenizer.unk_token), add_special_tokens=False)
    return ids[:MAX_WORD_PIECES]


def main() -> None:
    """Print a line of encoders and special ids, then a line for each word."""
    tokenizers = [(AutoTokenizer.from_pretrained(name), prefix) for name, prefix in ENCODERS.items()]
    specials = [tokenizer.encode("") for tokenizer, _ in tokenizers]
    print(json.dumps({"encoders": list(ENCODERS), "specials": specials}))
    for word in WORDS:
        ids = [piece_ids(tokenizer, prefix + normalize(word)) for tokenizer, prefix in tokenizers]
        print(json.dumps({"word": word, "ids": ids}))


if __name__ == "__main__":
    main()
