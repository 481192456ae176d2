# A domain of one's own. MIT Restaurant states no licence, so its weights are not built in.
extends: dadp-base/social
domain: restaurants
licence: ""
tagging:
  train: ["mit-restaurant/train[-8%]"]
  mix: []
  dev: mit-restaurant/train[8%]
  skip_empty: 0
  swap_mentions: 0
  recase: 0
  epochs: 4
  batch_pieces: 384
