name: dadp-fast
domain: biomedical
licence: CC BY-SA 4.0
consistent: true
tagging:
  train: [bc5cdr-pubtator/train]
  dev: bc5cdr-pubtator/dev
  epochs: 6
  # Dev is as large as train, so scoring an epoch costs a third of training it.
  score_from: 5
