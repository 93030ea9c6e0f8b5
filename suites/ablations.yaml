description: What the open choices and the rewards contribute, on the synthetic Turing test.
extends: synthetic
# Each labelled row changes what it names in the plain row above it. Run a few with --method LABEL.
# A constant stands in for what the method's loss weights: a reward in SeqGAN and MaskGAN, and a penalty
# in SentiGAN and DelibGAN, where +1 flattens the generator and -1 sharpens it.
methods:
  - mle

  - seqgan
  - {method: seqgan, label: seqgan-shuffled, settings: {reward: shuffled}}
  - {method: seqgan, label: seqgan-constant, settings: {reward: constant}}

  - sentigan
  - {method: sentigan, label: sentigan-baseline-mean, settings: {baseline: mean}}
  - {method: sentigan, label: sentigan-baseline-1, settings: {baseline: 1}}
  - {method: sentigan, label: sentigan-log, settings: {objective: log}}
  - {method: sentigan, label: sentigan-shifted-token, settings: {shifted_token: true}}
  - {method: sentigan, label: sentigan-shuffled, settings: {reward: shuffled}}
  - {method: sentigan, label: sentigan-constant, settings: {reward: constant}}
  - {method: sentigan, label: sentigan-constant-minus-1, settings: {reward: constant, reward_constant: -1}}

  - maskgan
  - method: maskgan
    label: maskgan-imdb-schedule
    settings:
      {generator_rate: 1.66e-3, discriminator_rate: 5.85e-5, critic_rate: 9.8e-4, discount: 0.88, discriminator_steps: 8}
  - {method: maskgan, label: maskgan-no-full-masks, settings: {fully_masked: 0}}
  - {method: maskgan, label: maskgan-shuffled, settings: {reward: shuffled}}
  - {method: maskgan, label: maskgan-constant, settings: {reward: constant}}

  - delibmle
  - {method: delibmle, label: delibmle-no-noise, settings: {noise: false}}
  # One decoder with as many parameters as DelibMLE's two at width 32.
  - {method: mle, label: mle-size-of-delibmle, settings: {width: 49}}

  - delibgan-1
  - {method: delibgan-1, label: delibgan-1-baseline-0, settings: {baseline: 0}}
  - {method: delibgan-1, label: delibgan-1-baseline-1, settings: {baseline: 1}}
  - {method: delibgan-1, label: delibgan-1-log, settings: {objective: log}}
  - {method: delibgan-1, label: delibgan-1-shifted-token, settings: {shifted_token: true, baseline: 0}}
  # With G1 frozen the two DelibGANs are the same method, so this row serves both.
  - {method: delibgan-1, label: delibgan-frozen, settings: {first_pass: frozen}}
  - {method: delibgan-1, label: delibgan-1-shuffled, settings: {reward: shuffled}}
  - {method: delibgan-1, label: delibgan-1-constant, settings: {reward: constant}}
  - {method: delibgan-1, label: delibgan-1-constant-minus-1, settings: {reward: constant, reward_constant: -1}}

  - delibgan-2
  - {method: delibgan-2, label: delibgan-2-baseline-0, settings: {baseline: 0}}
  - {method: delibgan-2, label: delibgan-2-baseline-1, settings: {baseline: 1}}
  - {method: delibgan-2, label: delibgan-2-log, settings: {objective: log}}
  - {method: delibgan-2, label: delibgan-2-sentence-weights, settings: {sketch_weights: sentence}}
  - {method: delibgan-2, label: delibgan-2-shuffled, settings: {reward: shuffled}}
  - {method: delibgan-2, label: delibgan-2-constant, settings: {reward: constant}}

  - cot
  - {method: cot, label: cot-mediator-dropout, settings: {mediator_dropout: 0.5}}
