extends: dadp-base/social
name: dadp-fast
encoder: sentence-transformers/all-MiniLM-L6-v2
architecture: {layers: 0, word_layers: 4, content_layers: 3, fixed_layers: 0, adapter_rank: 32, lower_shouting: false, guess_case: false, window_pieces: 96}
tagging:
  recase: 0.15
  epochs: 6
  score_from: 6
  rates: {encoder: 0.0015, head: 0.0015, biaffine: 0.0005}
