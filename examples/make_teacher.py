"""Write a tiny, untrained BERT, with which to try `spacy-cnn distill` offline.

Usage: python examples/make_teacher.py FOLDER
"""

import string
import sys

from transformers import BertConfig, BertModel, BertTokenizer


def main(folder: str) -> None:
    """Save a model that reads letters."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces += [mark + letter for mark in ("", "##") for letter in string.ascii_lowercase]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    BertModel(config).save_pretrained(folder)


if __name__ == "__main__":
    main(sys.argv[1])
