"""Networks, sampling and training steps that methods share."""

from textgan_bench.nn.adversarial import Contest, controlled
from textgan_bench.nn.batches import Batches
from textgan_bench.nn.convolution import PooledConvolutions
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.discriminator import (
    REAL,
    ConvolutionalDiscriminator,
    ConvolutionSettings,
    Highway,
    SentenceFeatures,
    in_batches,
)
from textgan_bench.nn.fast.graph import without_graph
from textgan_bench.nn.generator import LanguageModel
from textgan_bench.nn.layers import Embedding, dropped, initialise
from textgan_bench.nn.optimisers import Adam, RMSProp
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import LSTM, BidirectionalLSTM, State, reversed_sentences
from textgan_bench.nn.sampling import Decoder
from textgan_bench.nn.tokens import masked_mean, shifted, trimmed, widened
from textgan_bench.nn.training import pretraining_steps, train_by_likelihood

__all__ = [
    "LSTM",
    "REAL",
    "Adam",
    "Batches",
    "BidirectionalLSTM",
    "Contest",
    "ConvolutionSettings",
    "ConvolutionalDiscriminator",
    "Decoder",
    "Embedding",
    "Highway",
    "LanguageModel",
    "PooledConvolutions",
    "RMSProp",
    "SentenceFeatures",
    "Softmax",
    "State",
    "controlled",
    "dropped",
    "fixed_shapes",
    "in_batches",
    "initialise",
    "masked_mean",
    "pretraining_steps",
    "reversed_sentences",
    "shifted",
    "train_by_likelihood",
    "trimmed",
    "widened",
    "without_graph",
]
