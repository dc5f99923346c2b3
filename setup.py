"""Package metadata, and the entry points through which spaCy and Thinc find the plugin."""

from setuptools import find_packages, setup

LAYERS = ["AspectCNN", "CRF", "Lookup", "Pool", "PoriaWindow", "TDNN", "Window"]

setup(
    name="spacy-cnn",
    version="0.1.0",
    description="Fast convolutional networks for spaCy, with a bundled model for aspect-based "
    "sentiment",
    license="MIT",
    python_requires=">=3.11",
    packages=[*find_packages(include=["spacy_cnn*"]), "spacy_cnn.configs"],
    package_dir={"spacy_cnn.configs": "configs"},
    package_data={"": ["py.typed", "*.cfg", "*.json", "*.msgpack", "*.md", "*.yml", "*.html"]},
    install_requires=[
        "spacy>=3.8.7,<3.9",
        "torch>=2.6,<3",
        "chardet>=7.8,<8",
        "jinja2>=3.1",
        "py3langid>=0.4,<0.5",
        "pyarrow>=18",
        "python-calamine>=0.12,<1",
        "python-dateutil>=2.9",
        "tqdm>=4.66",
        "typer>=0.16",
        "XlsxWriter>=3.2",
    ],
    extras_require={
        "distill": ["transformers>=5.0,<6"],
        "spark": ["pyspark>=4.0,<5", "pandas>=2.2"],
        "dev": [
            "transformers>=5.0,<6",
            "pytest>=8",
            "hypothesis>=6.100",
            "ruff>=0.17,<0.18",
            "mypy>=2.5,<2.6",
            "build",
            "fastapi",
            "gunicorn",
            "uvicorn-worker",
            "playwright",
            "scipy",
            "psutil",
        ],
    },
    entry_points={
        "console_scripts": ["spacy-cnn = spacy_cnn.cli:main"],
        "spacy_factories": [
            "cnn_aspect = spacy_cnn.pipeline.factories:make_aspect",
            "cnn_aspect_patterns = spacy_cnn.pipeline.factories:make_patterns",
            "cnn_aspect_topics = spacy_cnn.pipeline.factories:make_aspect_topics",
            "cnn_sentiment = spacy_cnn.pipeline.factories:make_sentiment",
        ],
        "spacy_architectures": [
            "spacy_cnn.Aspect.v1 = spacy_cnn.models:build_aspect_model",
            "spacy_cnn.Encoder.v1 = spacy_cnn.models:build_encoder",
            "spacy_cnn.WordLookup.v1 = spacy_cnn.models:build_word_lookup",
        ],
        "thinc_layers": [f"spacy_cnn.{name}.v1 = spacy_cnn.layers:{name}" for name in LAYERS],
        "spacy_readers": ["spacy_cnn.AspectCorpus.v1 = spacy_cnn.corpora:make_aspect_corpus"],
        "spacy_scorers": [
            "spacy_cnn.aspect_scorer.v1 = spacy_cnn.annotations.scoring:make_aspect_scorer"
        ],
        "spacy_displacy_colors": ["spacy_cnn = spacy_cnn.annotations.aspects:COLORS"],
        "spacy_callbacks": [
            "spacy_cnn.calibrate.v1 = spacy_cnn.training.callbacks:make_calibration_callback"
        ],
    },
)
