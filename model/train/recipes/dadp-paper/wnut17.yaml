# The paper's ablations, on the small encoder.
name: dadp-paper
domain: social
parsing: {epochs: 1}
tagging:
  train: [wnut17/train]
  dev: wnut17/dev
  skip_empty: 0.5
  epochs: 3
  score_from: 2
  batch_pieces: 320
  side_pieces: 48
