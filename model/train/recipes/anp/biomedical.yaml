name: anp
network: anp
domain: biomedical
licence: CC BY-SA 4.0
consistent: true
data:
  train: [bc5cdr-pubtator/train]
  opt_in_types: [gene, species, variant]
  mix:
    - corpus: ncbi-disease-pubtator/train
      share: 0.8
      types: {disease: [disease]}
    - corpus: biored/train
      share: 1
      types: {disease: [disease], chemical: [chemical], gene: [gene], species: [species], variant: [variant], cell-line: []}
    - corpus: nlm-gene/train
      share: 0.2
      types: {gene: [gene]}
    - corpus: health-tweets/train
      share: 1.5
      types: {disease: [disease], chemical: [chemical]}
    - corpus: multiconer/train
      share: 0.5
      skip_empty: 0.9
      types: {disease: [disease], symptom: [disease], medication/vaccine: [chemical]}
      drop_others: true
  dev: bc5cdr-pubtator/dev[:100]
  also_dev:
    - {corpus: health-tweets/dev, types: {disease: [disease], chemical: [chemical]}}
  held_out: [bc5cdr-pubtator/dev, ncbi-disease-pubtator/dev, biored/dev, health-tweets/test]
  variety: {pooled_names: true, lone_names: 0.15, citations: 0.01, hasty: 0.02}
  # Near the best on the dev sets of health-tweets and drugs together, and the last on those of BC5CDR and NCBI.
  type_odds: {chemical: 4}
  threshold: 0.4
  long_threshold: 0.6
training:
  epochs: 13
  score_from: 13
  swap_mentions: 0.2
  recase: 0.15
