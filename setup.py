"""Package metadata, and the entry points through which spaCy and Thinc find the plugin."""

from pathlib import Path

from setuptools import find_packages, setup

FACTORIES = {
    "cnn_aspect": "make_aspect",
    "cnn_aspect_category": "make_aspect_category",
    "cnn_aspect_patterns": "make_patterns",
    "cnn_aspect_topics": "make_aspect_topics",
    "cnn_ranker": "make_ranker",
    "cnn_sentiment": "make_sentiment",
    "cnn_srl": "make_srl",
    "cnn_summarizer": "make_summarizer",
    "cnn_tagger": "make_tagger",
    "cnn_textcat": "make_textcat",
    "cnn_translator": "make_translator",
}
LAYERS = [
    "AspectCNN", "CategoryCNN", "ConvS2S", "CRF", "Filters", "Fold", "Frames", "Join", "KMax",
    "Lookup", "Marks", "Output", "Pool", "PoriaWindow", "Projection", "RowConv", "SentenceContext",
    "SentenceNetwork", "TDNN", "Window", "WindowRanking",
]  # fmt: skip
REGISTERED = {
    "spacy_architectures": {
        "Aspect.v1": "models.aspects.architecture:build_aspect_model",
        "Aspect.v2": "models.aspects.architecture:build_aspect_model_v2",
        "Categories.v1": "models.classification.categories:build_category_model",
        "CLSM.v1": "models.ranking.architectures:build_clsm",
        "DCNN.v1": "models.classification.architectures:build_dcnn",
        "DocumentCNN.v1": "models.classification.architectures:build_document_cnn",
        "Encoder.v1": "models.encoder:build_encoder",
        "NgramBag.v1": "models.classification.ngram_bag:build_ngram_bag",
        "Overlap.v1": "models.ranking.pair_features:build_overlap",
        "PairCNN.v1": "models.ranking.architectures:build_pair_cnn",
        "PhraseMarks.v1": "models.ranking.pair_features:build_phrase_marks",
        "PretrainRanking.v1": "training.pretraining:make_ranking_objective",
        "Roles.v1": "models.tagging.architectures:build_role_labeller",
        "ShortTextCNN.v1": "models.classification.architectures:build_short_text_cnn",
        "Tagger.v1": "models.tagging.architectures:build_tagger",
        "TextCNN.v1": "models.classification.architectures:build_text_cnn",
        "TextEncoder.v1": "models.aspects.text_encoder:build_text_encoder",
        "WithReviewEncoder.v1": "models.review_encoder:build_with_review_encoder",
        "WordLookup.v1": "models.embedding.word_lookup:build_word_lookup",
        "WordLookup.v2": "models.embedding.word_lookup:build_word_lookup_v2",
        "WordTable.v1": "models.embedding.word_table:build_word_table",
    },
    "spacy_callbacks": {"calibrate.v1": "training.callbacks:make_calibration_callback"},
    "spacy_misc": {"damped_length.v1": "training.batching:make_damped_length"},
    "spacy_readers": {
        "AspectCorpus.v1": "corpora:make_aspect_corpus",
        "PairCorpus.v1": "corpora:make_pair_corpus",
        "ParallelCorpus.v1": "corpora:make_parallel_corpus",
    },
    "spacy_scorers": {
        "aspect_scorer.v1": "annotations.scoring:make_aspect_scorer",
        "category_scorer.v1": "annotations.categories:make_category_scorer",
        "ranking_scorer.v1": "annotations.relevance:make_ranking_scorer",
        "roles_scorer.v1": "annotations.frames:make_roles_scorer",
        "tagger_scorer.v1": "pipeline.tagging.targets:make_tagger_scorer",
        "textcat_scorer.v1": "pipeline.classification.textcat:make_textcat_scorer",
        "translation_scorer.v1": "annotations.translation:make_translation_scorer",
    },
    "spacy_tokenizers": {"Tokenizer.v1": "text.tokenizer:make_tokenizer"},
    "thinc_layers": {f"{name}.v1": f"layers:{name}" for name in LAYERS},
    "thinc_optimizers": {"Muon.v1": "training.optimizer:make_optimizer"},
}

setup(
    name="spacy-cnn",
    version="0.3.0",
    description="Fast convolutional networks for spaCy, with a bundled model for aspect-based "
    "sentiment",
    long_description=Path("README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license_expression="MIT",
    classifiers=[
        "Development Status :: 4 - Beta",
        "Natural Language :: English",
        "Operating System :: POSIX :: Linux",
        *(f"Programming Language :: Python :: 3.{minor}" for minor in range(11, 15)),
        "Topic :: Text Processing :: Linguistic",
        "Typing :: Typed",
    ],
    python_requires=">=3.11",
    packages=[*find_packages(include=["spacy_cnn*"]), "spacy_cnn.configs"],
    package_dir={"spacy_cnn.configs": "configs"},
    package_data={
        "": ["py.typed", "*.cfg", "*.html"],
        "spacy_cnn.bundles": ["??/*"],
        "spacy_cnn.text": ["word_lists.npz"],
        "spacy_cnn.report": ["templates/*", "scripts/*", "styles/*"],
    },
    install_requires=[
        "spacy>=3.8.7,<3.9",
        "torch>=2.6,<3",
        "bm25s>=0.3,<0.4",
        "chardet>=7.8,<8",
        "ftfy>=6.2,<7",
        "jinja2>=3.1",
        "olefile>=0.47,<1",
        "pyarrow>=19",
        "PyStemmer>=2.2.0.3",
        "python-calamine>=0.12,<1",
        "python-dateutil>=2.9",
        "regex>=2023.10",
        "sacrebleu>=2.4,<3",
        "scipy>=1.13",
        "sentencepiece>=0.2",
        "tqdm>=4.66",
        "typer>=0.18",
        "tzdata; sys_platform == 'win32'",
        "XlsxWriter>=3.2",
    ],
    extras_require={
        "distill": ["transformers>=5.0,<6"],
        "spark": ["pyspark>=4.0,<5", "pandas>=2.2.2"],
        "dev": [
            "transformers>=5.0,<6",
            "pytest>=8",
            "pytest-xdist",
            "hypothesis>=6.100",
            "ruff>=0.17,<0.18",
            "mypy>=2.5,<2.6",
            "build",
            "fastapi",
            "gunicorn",
            "uvicorn-worker",
            "playwright",
            "websockets>=15",
            "scikit-learn",
            "psutil",
            "pandas",
            "polars",
            "datasets",
            "vaderSentiment",
            "wordfreq>=3.1",
        ],
    },
    entry_points={
        "console_scripts": ["spacy-cnn = spacy_cnn.cli:main"],
        "spacy_displacy_colors": ["spacy_cnn = spacy_cnn.colors:COLORS"],
        "spacy_factories": [
            f"{name} = spacy_cnn.pipeline.factories:{maker}" for name, maker in FACTORIES.items()
        ],
        **{
            group: [f"spacy_cnn.{name} = spacy_cnn.{path}" for name, path in paths.items()]
            for group, paths in REGISTERED.items()
        },
    },
)
