extends: dadp-base/wnut17
domain: biomedical
consistent: true
architecture: {layers: 10, word_layers: 6, fixed_layers: 2, adapter_rank: 24, guess_case: true, lstm_size: 128, mlp_size: 64}
parsing:
  treebank: ud-ewt/train[25%]
  dev: ud-ewt/dev[10%]
  rates: {encoder: 0}
tagging:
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
      skip_empty: 0.97
      types: {disease: [disease], symptom: [disease], medication/vaccine: [chemical]}
      drop_others: true
  dev: bc5cdr-pubtator/dev[:100]
  also_dev:
    - {corpus: health-tweets/dev, types: {disease: [disease], chemical: [chemical]}}
  held_out: [bc5cdr-pubtator/dev, ncbi-disease-pubtator/dev, biored/dev, health-tweets/test]
  variety: {pooled_names: true, lone_names: 0.15, citations: 0.01, hasty: 0.02}
  skip_empty: 0
  swap_mentions: 0.06
  recase: 0.03
  score_from: 4
  rates: {encoder: 0.0009}
