"""Write a tiny, untrained BERT, with which to try `spacy-cnn distill` offline.

Usage: python examples/make_teacher.py FOLDER [CLASS...]
"""

import string
import sys

from transformers import BertConfig, BertForSequenceClassification, BertModel, BertTokenizer


def main(folder: str, *classes: str) -> None:
    """Save a model that reads letters: a classifier, or without classes an encoder."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces += [mark + letter for mark in ("", "##") for letter in string.ascii_lowercase]
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    if classes:
        config.id2label = dict(enumerate(classes))
    (BertForSequenceClassification if classes else BertModel)(config).save_pretrained(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
