"""Thinc layers on arrays, registered as `spacy_cnn.<Name>.v1`."""

from .aspect_cnn import AspectCNN
from .category_cnn import CategoryCNN
from .conv_s2s import ConvS2S
from .crf import CRF, viterbi
from .filters import Filters
from .fold import Fold
from .frames import Frames
from .join import Join
from .k_max import KMax
from .lookup import Bags, Lookup
from .marks import Marks
from .output import Output
from .pooling import Pool
from .poria import PoriaWindow
from .projection import Projection
from .ranking import WindowRanking
from .row_conv import RowConv
from .sentence import SentenceNetwork
from .sentence_context import SentenceContext
from .tdnn import TDNN
from .window import Window

__all__ = [
    "CRF",
    "TDNN",
    "AspectCNN",
    "Bags",
    "CategoryCNN",
    "ConvS2S",
    "Filters",
    "Fold",
    "Frames",
    "Join",
    "KMax",
    "Lookup",
    "Marks",
    "Output",
    "Pool",
    "PoriaWindow",
    "Projection",
    "RowConv",
    "SentenceContext",
    "SentenceNetwork",
    "Window",
    "WindowRanking",
    "viterbi",
]
