name: anp
network: anp
domain: social
licence: CC BY-SA 4.0
data:
  train: [wnut17/train]
  dev: wnut17/dev
  teacher: dadp-base
  model_labelled: [btc/train]
