# A textgan-bench suite. Name your files below, then:
#   textgan-bench data show THIS_FILE
#   textgan-bench run THIS_FILE

# Results are stored under this name.
name: NAME
description: My corpus.

# The default methods, metrics and budgets for text. A built-in suite or another YAML file also works.
extends: text

data:
  # UTF-8 files: .txt with a sentence on each line, .csv, .tsv, .json or .jsonl.
  # Paths start from this file's folder.
  train: train.txt
  # A split that you leave out is drawn from the training file: a tenth of it, at most 10,000 sentences.
  # validation: validation.txt
  # test: test.txt

  # For tables and JSON: where the text and its class are, and which rows to keep.
  # column: text
  # label_column: sentiment
  # where: {language: en}

  # By default the training text decides. words splits off punctuation, whitespace keeps a corpus's own
  # tokens, char is for names and text without spaces, and smiles is for molecules.
  # tokenizer: words

  # Words that are rarer in the training split, or beyond the most frequent ones, become <unk>.
  # min_count: 2
  # max_vocabulary: 10000

  # Longer sentences are cut. The end token counts. By default it follows the training split.
  # max_length: 40

# See `textgan-bench list methods` and `textgan-bench list metrics`.
# methods: [mle, seqgan, cot]
# metrics: [nll_test, bleu4, self_bleu4, fluency, novelty, diversity]

# Seeds, sample counts and the methods' settings, for one budget.
# budgets:
#   paper:
#     seeds: 5
#     evaluation: {samples: 5000}
#     settings:
#       all: {width: 256}
#       seqgan: {rounds: 100}
