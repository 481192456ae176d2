name: dadp-fast
domain: social
licence: CC BY-SA 4.0
parsing: {epochs: 1}
tagging:
  train: [wnut17/train]
  dev: wnut17/dev
  teacher: dadp-base
  model_labelled: [btc/train]
  teacher_share: 0.67
  skip_empty: 0.5
  swap_mentions: 0.1
  boundary_smoothing: 0.1
  epochs: 6
  score_from: 4
  side_pieces: 32
