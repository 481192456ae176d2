# A domain of one's own. MIT Restaurant states no licence, so its weights are not built in.
extends: dadp-base/wnut17
domain: restaurants
licence: ""
tagging:
  train: ["mit-restaurant/train[-8%]"]
  dev: mit-restaurant/train[8%]
  skip_empty: 0
  swap_mentions: 0
  recase: 0
  score_from: 2
  batch_pieces: 384
