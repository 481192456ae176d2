name: anp
network: anp
domain: biomedical
licence: CC BY-SA 4.0
consistent: true
data:
  train: [bc5cdr-pubtator/train]
  dev: bc5cdr-pubtator/dev
  teacher: dadp-base
  model_labelled: [ncbi-disease-pubtator/train]
training:
  score_from: 8
