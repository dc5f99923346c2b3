"""Thinc layers on arrays, registered as `spacy_cnn.<Name>.v1`."""

from .aspect_cnn import AspectCNN
from .crf import CRF, viterbi
from .lookup import Bags, Lookup
from .pooling import Pool
from .poria import PoriaWindow
from .tdnn import TDNN
from .window import Window

__all__ = ["CRF", "TDNN", "AspectCNN", "Bags", "Lookup", "Pool", "PoriaWindow", "Window", "viterbi"]
