# The social model without BTC, to set beside published scores.
extends: dadp-base/social
tagging: {mix: [], epochs: 4, score_from: 3}
