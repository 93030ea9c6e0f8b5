description: Sentences from a grammar with agreement across nested clauses, where validity is exact.
extends: common
data:
  source: grammar
methods:
  - mle
  - seqgan
  - {method: seqgan, label: seqgan-shuffled, settings: {reward: shuffled}}
  - sentigan
  - maskgan
  - delibmle
  - delibgan-1
  - delibgan-2
  - cot
metrics:
  - validity
  - nll_test
  - jsd
  - frontier_gain
  - discriminator_auc
  - discriminator_auc_pretrained
  - parameters
  - train_seconds
seeds: 3
budgets:
  smoke:
    seeds: 1
  quick:
    settings:
      all: {pretrain_steps: 1000}  # as on any text
