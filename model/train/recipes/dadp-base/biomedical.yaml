# One more epoch, mostly of abstracts with diseases, whose bounds the other corpora draw differently.
extends: dadp-base/biomedical-first
tagging:
  after: dadp-base/biomedical-first
  mix:
    - corpus: ncbi-disease-pubtator/train
      share: 2
      types: {disease: [disease]}
    - corpus: biored/train
      share: 0.4
      types: {disease: [disease], chemical: [chemical], gene: [gene], species: [species], variant: [variant], cell-line: []}
    - corpus: health-tweets/train
      share: 1
      types: {disease: [disease], chemical: [chemical]}
  seed: 2
  epochs: 1
  score_from: 1
  swap_mentions: 0.03
  rates: {encoder: 0.0004, head: 0.0005, biaffine: 0.0002}
  # Near the best on the dev sets of health-tweets and drugs together, and the last on those of BC5CDR and NCBI.
  type_odds: {chemical: 2.5}
  threshold: 0.5
  long_threshold: 0.7
