"""Bundle the labelled texts from which `spacy-cnn distill` learns when a user has no labels.

Usage: python recipes/export_labels.py CORPUS

They are the model-written texts of the bundled model's own training and development sets, so they
hold no third party's words, and share no sentence with a measured set.
"""

import sys
from pathlib import Path

import srsly
from prepare_bundle import LABELS
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_cnn.bundles import BUNDLES


def main(corpus: Path) -> None:
    """Write the English bundle's labels."""
    written = {
        row["text"]: row["judgements"]
        for name in ("written", "contrasts")
        for row in srsly.read_jsonl(LABELS / f"{name}.jsonl")
    }
    splits = {}
    for split in ("train", "dev"):
        texts = {
            doc.text for doc in DocBin().from_disk(corpus / f"{split}.spacy").get_docs(Vocab())
        }
        splits[split] = [row for row in written.items() if row[0] in texts]
        print(f"{split}: {len(splits[split])} texts")
    BUNDLES["en"].save_labels(splits)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
