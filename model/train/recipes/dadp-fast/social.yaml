name: dadp-fast
domain: social
licence: CC BY-SA 4.0
tagging:
  train: [wnut17/train]
  dev: wnut17/dev
