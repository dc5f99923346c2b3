title: spacy-cnn
description: >
  Train, measure and package aspect models, and rebuild the bundled one.
  Set SPACY_CNN_DATA to a folder that already holds the corpora to skip their download.

vars:
  config: aspect
  train: Restaurants_Train_v2.xml
  test: Restaurants_Test_Gold.xml
  name: restaurants
  gpu_id: -1

directories: [assets, corpus, training, metrics, packages]

workflows:
  all: [assets, convert, train, evaluate, package]
  quick: [convert-examples, train-quickly, evaluate, package]
  bundle: [assets-all, prepare-bundle, distill-bundle, export-bundle]
  figures: [assets-all, measure-accuracy, measure-training, measure-speed]

commands:
  - name: assets
    help: Fetch SemEval-2014, which is for non-commercial use only.
    script:
      - python recipes/fetch.py assets absa/semeval2014

  - name: convert
    help: Split SemEval's training set, leaving the polarity of "conflict" terms unknown.
    script:
      - python -m spacy_cnn convert assets/absa/semeval2014/${vars.train} -o corpus --dev-share 0.1 --label conflict=
      - python -m spacy_cnn convert assets/absa/semeval2014/${vars.test} -o corpus/test.spacy --label conflict=
    deps:
      - assets/absa/semeval2014/${vars.train}
      - assets/absa/semeval2014/${vars.test}
    outputs: [corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]

  - name: convert-examples
    help: Split the model-written examples. They are so few that the development set is the test set.
    script:
      - python -m spacy_cnn convert examples/annotated.jsonl -o corpus
      - python -c "import shutil; shutil.copy('corpus/dev.spacy', 'corpus/test.spacy')"
    deps: [examples/annotated.jsonl]
    outputs: [corpus/train.spacy, corpus/dev.spacy, corpus/test.spacy]

  - name: train
    help: Train until the development score stops rising.
    script:
      - python -m spacy train configs/${vars.config}.cfg -o training --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --gpu-id ${vars.gpu_id}
    deps: ["configs/${vars.config}.cfg", corpus/train.spacy, corpus/dev.spacy]
    outputs: [training/model-best]

  - name: train-quickly
    help: Train for a few seconds.
    script:
      - python -m spacy train configs/${vars.config}.cfg -o training --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --training.max_steps 60 --training.eval_frequency 30
    deps: ["configs/${vars.config}.cfg", corpus/train.spacy, corpus/dev.spacy]
    outputs: [training/model-best]

  - name: evaluate
    help: Score the best checkpoint on the test set.
    script:
      - python -m spacy_cnn evaluate training/model-best corpus/test.spacy -o metrics/scores.json
    deps: [training/model-best, corpus/test.spacy]
    outputs: [metrics/scores.json]

  - name: package
    help: Build an installable pipeline.
    script:
      - python -m spacy package training/model-best packages --name ${vars.name} --version 0.1.0 --force
    deps: [training/model-best]

  - name: assets-all
    help: Fetch every corpus that the bundled model learns from or is measured on.
    script:
      - python recipes/fetch.py assets absa reviews

  - name: prepare-bundle
    help: Build the bundled model's corpora, less any sentence of a measured set.
    script:
      - python recipes/prepare_bundle.py assets corpus/bundle
    deps: [recipes/prepare_bundle.py, recipes/labels]
    outputs: [corpus/bundle]

  - name: distill-bundle
    help: Tune RoBERTa and distil it. About two hours on two cores; resumes if stopped.
    script:
      - python -m spacy_cnn distill corpus/bundle/train.spacy corpus/bundle/dev.spacy corpus/bundle/raw.jsonl -o training/bundle --related corpus/bundle/related.spacy --teacher-epochs 2 --budget 1725000 --epochs 11 --gpu-id ${vars.gpu_id}
    deps: [corpus/bundle]
    outputs: [training/bundle/model]

  - name: export-bundle
    help: Replace the weights and the topics' word vectors in spacy_cnn/weights.
    script:
      - python recipes/export_bundle.py training/bundle/model corpus/bundle/calibration.spacy
      - python recipes/build_meanings.py corpus/bundle/raw.jsonl
    deps: [training/bundle/model]

  - name: measure-accuracy
    help: Score the bundled model, its topics, and Poria's rules (which need en_core_web_sm).
    script:
      - python benchmarks/accuracy.py assets
      - python benchmarks/topics.py assets
      - python benchmarks/rules.py assets test

  - name: measure-training
    help: Train the shipped configs and spaCy's ner on SemEval-2014, and score them.
    script:
      - python benchmarks/training.py assets

  - name: measure-speed
    help: Time prediction against its peers, the command line, and Spark.
    script:
      - python benchmarks/speed.py assets
      - python benchmarks/scaling.py assets
