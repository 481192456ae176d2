# Every recipe for DADP is read over these values.
encoder: sentence-transformers/all-MiniLM-L6-v2
architecture:
  adapter_rank: 16
  full_tuning: false
  fixed_layers: 0
  lower_shouting: false
  shape_size: 16
  lstm_size: 160
  lstm_layers: 1
  mlp_size: 96
  window_pieces: 96
  max_span_words: 16

parsing:
  treebank: ud-ewt/train
  dev: ud-ewt/dev
  # Text of both built-in domains, so that one parser serves both.
  unlabelled: [wnut17/train, bc5cdr/train]
  seed: 1
  epochs: 2
  score_from: 1
  batch_pieces: 448
  side_pieces: 96
  rates: {encoder: 0.001, head: 0.003, biaffine: 0.003}
  warmup: 0.05
  weight_decay: 0.01
  dropout: {encoder: 0.05, head: 0.1}
  mmd_weight: 0.3

tagging:
  lambda: 0.05
  entity_weight: 1
  boundary_smoothing: 0
  teacher_share: 1
  skip_empty: 0
  swap_mentions: 0
  recase: 0.1
  seed: 1
  epochs: 8
  score_from: 1
  batch_pieces: 448
  side_pieces: 96
  rates: {encoder: 0.0015, head: 0.0015, biaffine: 0.0005}
  warmup: 0.05
  weight_decay: 0.01
  dropout: {encoder: 0.1, head: 0.25}
  mmd_weight: 0.1
