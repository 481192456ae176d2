name: anp
network: anp
domain: social
licence: CC BY-SA 4.0
data:
  train: [wnut17/train]
  dev: wnut17/dev
  teacher: recipe:dadp-large/social
  completed: true
  model_labelled: ["ud-ewt/train[50%]"]
  mix:
    - corpus: btc/train
      share: 0.7
      types: {per: [person], loc: [location], org: [group, corporation]}
      handles: true
    - corpus: disasters/train
      share: 0.34
      types: {location: [location]}
    - corpus: multiconer/train
      share: 0.7
      capitalise: 0.35
      skip_empty: 0.6
      types:
        artist: [person]
        athlete: [person]
        cleric: [person]
        otherper: [person]
        politician: [person]
        scientist: [person]
        sportsmanager: [person]
        humansettlement: [location]
        facility: [location]
        station: [location]
        otherloc: [location, none]
        musicalgrp: [group]
        sportsgrp: [group]
        org: [group, corporation]
        aerospacemanufacturer: [corporation]
        carmanufacturer: [corporation]
        privatecorp: [corporation]
        publiccorp: [corporation]
        artwork: [creative-work]
        musicalwork: [creative-work]
        visualwork: [creative-work]
        writtenwork: [creative-work]
        software: [product, creative-work, none]
        # The corpus labels "camera" and "bus" as it does their makes.
        otherprod: [product, none]
        vehicle: [product, none]
      drop_others: true
  also_dev:
    - {corpus: "disasters/dev[30%]", types: {location: [location]}}
  variety: {pooled_names: true, lone_names: 0.04, fragments: 0.1, hashtags: 0.02, hasty: 0.08}
  # Near the best on the dev sets of WNUT17, disasters and three streams that it never learns from, together.
  type_odds: {location: 0.5, corporation: 3, person: 2}
  threshold: 0.25
training:
  epochs: 16
  score_from: 16
  swap_mentions: 0.4
  dropout: {pieces: 0.03}
  recase: 0.2
