# Published figures, as printed. None was measured by this project.
# A row's figures follow the order of `metrics`: "" is no figure, and a final "?" marks one that is unchecked.
name: DelibGAN paper
citation: "DelibGAN: Coarse-to-Fine Text Generation via Adversarial Network (ICLR 2019 submission)"
titles:
  mle: MLE
  seqgan: SeqGAN
  sentigan: SentiGAN
  maskgan: MaskGAN
  delibmle: DelibMLE
  delibgan-1: DelibGAN-I
  delibgan-2: DelibGAN-II
tables:
  - name: Table 1
    suite: synthetic
    metrics: [nll_oracle]
    rows:
      mle: ["9.038"]
      seqgan: ["8.736"]
      sentigan: ["6.924"]
      maskgan: [""]
      delibmle: ["8.604"]
      delibgan-1: ["5.594"]
      delibgan-2: ["5.250"]
    notes:
      - Both DelibGAN figures are below the oracle's own 5.75, which only a loss of diversity allows.
      - The figures for MLE, SeqGAN and SentiGAN equal those in Table 5 of the SentiGAN paper (Wang and Wan, 2018).
  - name: Table 2
    suite: happydb
    metrics: [fluency, novelty, diversity]
    rows:
      mle: ["", "", ""]
      seqgan: ["156.212", "0.275", "0.694"]
      sentigan: ["130.655", "0.324", "0.732"]
      maskgan: ["121.273", "0.267", "0.753"]
      delibmle: ["138.353", "0.305", "0.723"]
      delibgan-1: ["105.593", "0.359", "0.765"]
      delibgan-2: ["98.348", "0.399", "0.767"]
    notes:
      - &fluency >-
        Fluency depends on the language model, vocabulary and split, which are our own, so compare the order
        of the methods and not the figures.
  - name: Table 3
    suite: happydb
    metrics: [human_grammaticality, human_topicality, human_overall]
    rows:
      mle: ["", "", ""]
      seqgan: ["2.256", "2.331", "2.384"]
      sentigan: ["2.694", "2.652", "2.698"]
      maskgan: ["3.548", "3.361", "3.525"]
      delibmle: ["2.438", "3.237", "2.752"]
      delibgan-1: ["3.864", "3.763", "3.644"]
      delibgan-2: ["3.871", "4.026", "3.836"]
    notes:
      - &raters The scores are those of the paper's own raters, and are on no common scale with other people's.
  - name: Table 4
    suite: sstb
    metrics: [fluency, novelty, diversity]
    rows:
      mle: ["", "", ""]
      seqgan: ["98.253", "0.298", "0.641"]
      sentigan: ["82.554", "0.344", "0.711"]
      maskgan: ["83.967", "0.342", "0.723"]
      delibmle: ["89.365", "0.348", "0.673"]
      delibgan-1: ["75.573", "0.387", "0.734"]
      delibgan-2: ["71.365", "0.393", "0.740"]
    notes:
      - *fluency
      - >-
        Novelty and diversity for SeqGAN and SentiGAN equal those in Tables 2 and 3 of the SentiGAN paper
        (Wang and Wan, 2018), which used only the 4,503 sentences of at most 15 words. The suite has all 9,613.
  - name: Table 5
    suite: sstb
    metrics: [human_grammaticality, human_topicality, human_overall]
    rows:
      mle: ["", "", ""]
      seqgan: ["2.534", "2.164", "2.865"]
      sentigan: ["3.712", "3.231", "3.284"]
      maskgan: ["3.826", "3.567", "3.483"]
      delibmle: ["3.529", "3.471", "3.197"]
      delibgan-1: ["3.684", "3.973", "4.082"]
      delibgan-2: ["4.037", "4.304", "4.243"]
    notes:
      - *raters
