extends: dadp-base/biomedical-first
name: dadp-fast
encoder: sentence-transformers/all-MiniLM-L6-v2
architecture: {layers: 0, word_layers: 3, fixed_layers: 0, adapter_rank: 32, lower_shouting: false, guess_case: false, window_pieces: 96}
tagging:
  rates: {encoder: 0.0015, head: 0.0015, biaffine: 0.0005}
  # The best on the dev sets of health-tweets and drugs together, and the last on those of BC5CDR and NCBI.
  type_odds: {chemical: 2.5}
  threshold: 0.4
  long_threshold: 0.6
