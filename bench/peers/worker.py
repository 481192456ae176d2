"""Keep one peer loaded, and time it whenever bench/speed asks.

Usage: worker.py PEER ENCODER. Each line in is {"kind", "texts", "limit"}; each line out is a Timing as JSON. The
first time it meets a kind of text, it tries the peer's settings for a moment and keeps the fastest.
"""

import importlib
import json
import sys
from dataclasses import asdict

from timing import Peer, Timing

TRIAL_SHARE = 0.25  # of the time limit, for each setting


def main() -> None:
    module, _, variant = sys.argv[1].partition(":")
    answers, sys.stdout = sys.stdout, sys.stderr  # libraries print
    peer: Peer = importlib.import_module(module + "_peer").load(sys.argv[2], variant)
    print(json.dumps("loaded"), file=answers, flush=True)
    best: dict[str, str] = {}
    for line in sys.stdin:
        request = json.loads(line)
        kind, texts, limit = request["kind"], request["texts"], request["limit"]
        if kind not in best:
            trials = {}
            for name, run in peer.items():
                run(texts[:2], 0)  # to warm up
                trials[name] = run(texts, TRIAL_SHARE * limit)
            best[kind] = max(trials, key=lambda name: trials[name].words / trials[name].seconds)
        timing: Timing = peer[best[kind]](texts, limit)
        print(json.dumps(asdict(timing) | {"setting": best[kind]}), file=answers, flush=True)


if __name__ == "__main__":
    main()
