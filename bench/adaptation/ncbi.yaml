# A model that has seen NCBI's labels alone, for the adaptation experiment.
name: ncbi-only
domain: biomedical
tagging:
  train: [ncbi-disease-pubtator/train]
  dev: ncbi-disease-pubtator/dev
  epochs: 3
  score_from: 2
