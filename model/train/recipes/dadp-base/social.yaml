extends: dadp-base/social-untaught
tagging:
  teacher: recipe:dadp-large/social
  completed: true
  model_labelled: ["ud-ewt/train[50%]"]
  teacher_share: 0.3
  variety: {fragments: 0.15}
  recase: 0.25
  # Near the best on the dev sets of WNUT17, disasters and three streams that it never learns from, together.
  type_odds: {corporation: 2, person: 1.5}
  threshold: 0.3
