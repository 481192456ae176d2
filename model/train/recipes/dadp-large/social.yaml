# The teacher of the built-in social models. It is too slow to serve, and learns entities alone.
extends: dadp-base/social-untaught
name: dadp-large
encoder: FacebookAI/roberta-large
architecture: {layers: 20, word_layers: 14, content_layers: 0, fixed_layers: 6}
parsing: {epochs: 0}
tagging:
  lambda: 0
  mmd_weight: 0
  epochs: 3
  score_from: 3
  rates: {encoder: 0.0006}
  threshold: 0.15
