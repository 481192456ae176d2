# The built-in social model without its teacher, which learns from this mix too.
extends: dadp-base/wnut17
architecture: {layers: 9, word_layers: 5, content_layers: 4, guess_case: true, lstm_size: 128, mlp_size: 64}
parsing:
  treebank: ud-ewt/train[25%]
  dev: ud-ewt/dev[10%]
  rates: {encoder: 0}
tagging:
  mix:
    - corpus: btc/train
      share: 0.5
      types: {per: [person], loc: [location], org: [group, corporation]}
      handles: true
    - corpus: disasters/train
      share: 0.34
      types: {location: [location]}
    - corpus: multiconer/train
      share: 0.4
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
  variety:
    pooled_names: true
    lone_names: 0.04
    # Lone names alone teach that a text of a few words is a title.
    fragments: 0.1
    hashtags: 0.02
    hasty: 0.08
    # Ways of spelling a name that the corpora hardly have.
    names:
      corporation: [
        "Wendy's", "Arby's", "Denny's", "Domino's", "Papa John's", "Trader Joe's", "Lowe's", "Kellogg's", "Campbell's", "Hershey's",
        "Ben & Jerry's", "Nando's", "Applebee's", "Moody's", "Christie's", "Sotheby's", "Lloyd's", "Hardee's", "Chili's", "Cadbury's",
        "Jack Daniel's", "Yum! Brands", "Yahoo! Japan", "E! Online", "AT&T", "Johnson & Johnson", "Warner Bros. Pictures"]
      creative-work: [
        "Mamma Mia! Here We Go Again", "Hello, Dolly!", "Oh! Darling", "Hail, Caesar!", "Stop! In the Name of Love", "Mr. Robot",
        "Yuri! On Ice", "Who Framed Roger Rabbit?", "Grey's Anatomy", "Schindler's List", "Monsters, Inc.", "Dr. Strangelove"]
      group: ["Godspeed You! Black Emperor", "Against Me!", "Portugal. The Man", "Chunk! No, Captain Chunk!", "Jane's Addiction", "Guns N' Roses", "Earth, Wind & Fire"]
  swap_mentions: 0.25
  recase: 0.2
  epochs: 5
  score_from: 5
  rates: {encoder: 0.0009}
  threshold: 0.25
