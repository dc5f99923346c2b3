"""Measure Poria's rules alone, the bundled CNN alone, and the CNN with each rule.

Usage: python benchmarks/rules.py DATA [test]

Scores are on a third of SemEval-2014's training sets, on which the default rules are chosen, or
on the test sets. Needs en_core_web_sm.
"""

import sys
from pathlib import Path

import spacy
from common import SEMEVAL_2014, headline, read_gold, show, to_examples
from spacy.training import Example

from spacy_cnn.annotations import score_aspects
from spacy_cnn.pipeline.aspects.pattern_rules import FINDING, MENDING


def main(data: Path, is_test: bool) -> None:
    """Print a row for each combination and domain."""
    parser = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    all_rules = [*FINDING, *MENDING]
    trials = {
        "rules alone": (False, all_rules),
        "CNN alone": (True, []),
        "CNN, all rules": (True, all_rules),
        **{f"CNN, {rule}": (True, [rule]) for rule in all_rules},
    }
    for domain, (train, test) in SEMEVAL_2014.items():
        gold = to_examples(
            parser, read_gold(data, test) if is_test else read_gold(data, train)[::3]
        )
        parsed = list(parser.pipe(example.predicted for example in gold))
        for name, (has_cnn, rules) in trials.items():
            nlp = spacy.blank("en", vocab=parser.vocab)
            if has_cnn:
                nlp.add_pipe("cnn_aspect")
            if rules:
                nlp.add_pipe("cnn_aspect_patterns", config={"rules": rules})
            docs = zip(nlp.pipe(doc.copy() for doc in parsed), gold, strict=True)
            scores = score_aspects(Example(doc, example.reference) for doc, example in docs)
            show(f"{domain}: {name}", headline(scores))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "test" in sys.argv[2:])
