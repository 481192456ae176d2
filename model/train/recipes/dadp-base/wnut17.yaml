# WNUT17's own train set alone, to set beside published scores. The other recipes build on this one.
name: dadp-base
domain: social
licence: CC BY-SA 4.0
encoder: FacebookAI/roberta-base
architecture: {fixed_layers: 3, lower_shouting: true, lstm_size: 192, window_pieces: 128}
parsing:
  treebank: ud-ewt/train[:5000]
  dev: ud-ewt/dev[:1000]
  epochs: 1
  batch_pieces: 256
  side_pieces: 32
  rates: {encoder: 0.0005, head: 0.003, biaffine: 0.003}
tagging:
  train: [wnut17/train]
  mix: []
  dev: wnut17/dev
  boundary_smoothing: 0.1
  skip_empty: 0.5
  swap_mentions: 0.1
  recase: 0.25
  epochs: 4
  score_from: 3
  batch_pieces: 512
  side_pieces: 24
  rates: {encoder: 0.0007, head: 0.001, biaffine: 0.0004}
  dropout: {encoder: 0.05, head: 0.2}
