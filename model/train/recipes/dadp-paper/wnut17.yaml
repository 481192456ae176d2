# The paper's ablations, on the small encoder.
name: dadp-paper
domain: social
tagging:
  train: [wnut17/train]
  dev: wnut17/dev
  skip_empty: 0.5
  epochs: 4
  score_from: 3
  batch_pieces: 320
  side_pieces: 48
