"""Time each command from its start to its first result, and `analyze` on inputs of several sizes.

Usage: python benchmarks/startup.py DATA OUTPUT [COMMAND... | sizes]

OUTPUT holds the models of the other benchmarks, in its folders classes and matching. A first result
is a line on standard output, or else the command's end. Each command takes turns with a bare
`import spacy`, whose time is taken off. Processor seconds, in brackets, include the workers'.
"""

import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import pair_data
import psutil
import srsly
from common import REVIEWS, read_reviews

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
COMMAND = [sys.executable, "-m", "spacy_cnn"]
BARE = [sys.executable, "-c", "import spacy; print(flush=True)"]
ROUNDS = 3
SIZES = (1, 1000, 3000, 30_000)


class Seconds(NamedTuple):
    """The time until a command's first result."""

    clock: float
    processor: float


def prepare(data: Path, output: Path) -> dict[str, list]:
    """Write the inputs, and return the arguments of each case."""
    sample, annotated = EXAMPLES / "reviews.csv", EXAMPLES / "annotated.jsonl"
    searcher, asker = (
        output / "matching" / name / "model-best" for name in ("cranfield", "webquestions")
    )
    abstracts = pair_data.read_cranfield_texts(data)[0]
    srsly.write_jsonl("abstracts.jsonl", ({"text": text} for text in abstracts))
    questions = pair_data.read_web_questions(data, "train")
    srsly.write_jsonl(
        "facts.jsonl", (fact._asdict() for question in questions for fact in question.facts)
    )
    Path("one.txt").write_text("The food was delicious but the waiter was rude.\n")
    time_command([*COMMAND, "convert", annotated])
    time_command([*COMMAND, "search", searcher, "index", "--collection", "abstracts.jsonl"])
    return {
        "analyze": ["analyze", "one.txt"],
        "analyze, 64 reviews with a French one": ["analyze", sample],
        "convert": ["convert", annotated],
        "evaluate": ["evaluate", "bundled", "corpus/dev.spacy"],
        "config": ["config", "aspect"],
        "inspect": ["inspect", output / "classes/mr-cnn/model-best", "-t", "A dull, slow film."],
        "similar": ["similar", "staff", "--among", sample],
        "search": ["search", searcher, "index", "heat transfer in laminar flow"],
        "ask": ["ask", asker, "facts.jsonl", questions[0].text],
    }


def time_command(command: list) -> Seconds:
    """Run a command, and return the time until its first result."""
    start = perf_counter()
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        seconds, used = perf_counter() - start, sum(process.cpu_times()[:4])
        process.communicate()
    assert process.returncode == 0, command
    return Seconds(seconds, used)


def compare(first: list, second: list) -> list[Seconds]:
    """Time two commands by turns, and return the medians of each."""
    rounds = [(time_command(first), time_command(second)) for _ in range(ROUNDS)]
    return [
        Seconds(median(run.clock for run in runs), median(run.processor for run in runs))
        for runs in zip(*rounds, strict=True)
    ]


def time_sizes(data: Path) -> None:
    """Compare the default workers with one process, file to file."""
    reviews = [text for name in REVIEWS for text in read_reviews(data, name)]
    for size in SIZES:
        chosen = reviews[:: len(reviews) // size][:size]
        srsly.write_jsonl("in.jsonl", ({"text": text} for text in chosen))
        command = [*COMMAND, "analyze", "in.jsonl", "-o", "out.jsonl"]
        default, one = compare(command, [*command, "-j", "1"])
        print(
            "{:,} rows: {:.2f} s ({:.2f}); with -j 1 {:.2f} s ({:.2f})".format(size, *default, *one)
        )


def main(data: Path, output: Path, names: list[str]) -> None:
    """Print a row for each case."""
    for name, arguments in prepare(data, output).items():
        if arguments[0] in names or not names:
            ours, bare = compare([*COMMAND, *arguments], BARE)
            print(
                f"{name}: {ours.clock:.2f} s, {ours.clock - bare.clock:+.2f} s "
                f"({ours.processor - bare.processor:+.2f}) beyond import spacy",
                flush=True,
            )
    if "sizes" in names or not names:
        time_sizes(data)


if __name__ == "__main__":
    folders = [Path(argument).resolve() for argument in sys.argv[1:3]]
    with tempfile.TemporaryDirectory() as temporary, chdir(temporary):
        main(*folders, sys.argv[3:])
