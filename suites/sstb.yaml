description: The 9,613 non-neutral sentences of the Stanford Sentiment Treebank (Socher et al., 2013).
extends: text
data:
  train: &archive
    file: sst/trainDevTestTrees_PTB.zip
    url: https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip
    sha256: 5c613a4f673fc74097d523a2c83f38e0cc462984d847b82c7aaf36b01cbbbfcc
    member: trees/train.txt
  validation: {<<: *archive, member: trees/dev.txt}
  test: {<<: *archive, member: trees/test.txt}
  format: sst
  tokenizer: whitespace  # the treebank is already tokenised
  min_count: 2
  max_length: 57  # the longest sentence and its end
methods:
  - mle
  - seqgan
  - sentigan
  # The published loss flattens the generator. With each position's mean as a baseline it does not.
  - {method: sentigan, label: sentigan-baseline-mean, settings: {baseline: mean}}
  - maskgan
  - delibmle
  - delibgan-1
  - delibgan-2
  - cot
budgets:
  quick:
    settings:
      sentigan-baseline-mean: {generator_rate: 0.002}  # as DelibGAN, which has this loss
metrics: [nll_test, fluency, novelty, diversity, frontier_gain, discriminator_auc, parameters, train_seconds]
