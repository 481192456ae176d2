extends: dadp-paper/wnut17
domain: biomedical
tagging:
  train: [ncbi-disease/train]
  dev: ncbi-disease/dev
  epochs: 2
