# What every suite starts from.
methods: [mle, seqgan, sentigan, maskgan, delibmle, delibgan-1, delibgan-2, cot]
budgets:
  quick:
    evaluation:
      samples: 2000
      jsd_samples: 1000
      likelihood_sentences: 2000
      wmd_samples: 200
      critic_steps: 100
      temperatures: [0.5, 0.67, 0.8, 1.0, 1.2]
      frontier_samples: 500
      curve_points: 8
      curve_samples: 400
  smoke:
    evaluation:
      samples: 100
      jaccard_samples: 100
      jsd_samples: 50
      likelihood_sentences: 50
      wmd_samples: 20
      critic_steps: 5
      temperatures: [0.8, 1.0, 1.2]
      frontier_samples: 50
      curve_points: 1
      curve_samples: 50
