"""Run the command line as `python -m spacy_cnn`."""

from .cli import main

if __name__ == "__main__":
    main()
