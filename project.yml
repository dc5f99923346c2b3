title: spacy-cnn
description: >
  Train, measure and package aspect models, rebuild the bundled one, and train each other task on
  its public data. The other tasks leave their models and scores in metrics/.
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
  bundle: [assets-all, prepare-bundle, distill-bundle, refine-bundle, export-bundle, export-labels]
  teacher: [assets-all, prepare-bundle, distill-bundle, measure-teacher]
  languages: [assets-all, assets-classes, bundle-languages]
  vectors: [export-vectors]
  sentence-encoder: [assets-all, prepare-bundle, export-sentence-encoder]
  pos: [assets-tagging, train-pos]
  chunk: [assets-tagging, train-chunk]
  ner: [assets-tagging, train-ner]
  multitask: [assets-tagging, train-multitask]
  srl: [assets-roles, train-srl]
  pretraining: [assets-tagging, assets-pairs, train-pretraining]
  textcat: [assets-classes, train-textcat]
  distillation: [assets-classes, assets-imdb, distill-sst2]
  summarizer: [assets-imdb, train-summarizer]
  categories: [assets-all, train-categories]
  search: [assets-pairs, train-search]
  answers: [assets-pairs, train-answers]
  facts: [assets-pairs, train-facts]
  phrases: [assets-pairs, train-phrases]
  translation: [assets-pairs, train-translation]
  figures:
    [assets-all, assets-tagging, assets-roles, assets-classes, assets-imdb, assets-pairs,
     prepare-bundle, measure-accuracy, measure-training, measure-tasks, distill-sst2,
     measure-speed]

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
      - python recipes/fetch.py assets absa reviews feedback

  - name: prepare-bundle
    help: Build the bundled model's corpora, less any sentence of a measured set.
    script:
      - python recipes/prepare_bundle.py assets corpus/bundle
    deps:
      - assets/absa
      - assets/reviews
      - assets/feedback
      - benchmarks/cases
      - recipes/prepare_bundle.py
      - recipes/raw_reviews.py
      - recipes/labels
    outputs: [corpus/bundle]

  - name: distill-bundle
    help: Tune RoBERTa and distil it. About two hours on two cores with bfloat16; resumes if stopped.
    script:
      - python -m spacy_cnn distill corpus/bundle/train.spacy corpus/bundle/dev.spacy corpus/bundle/raw.jsonl -o training/bundle --related corpus/bundle/related.spacy --config recipes/bundle.cfg --teacher-epochs 1 --bfloat16 --variations 1 --budget 9000000 --epochs 10 --gpu-id ${vars.gpu_id}
    deps: [corpus/bundle, recipes/bundle.cfg]
    outputs: [training/bundle/model, training/bundle/scores.json]

  - name: refine-bundle
    help: Go over the labelled texts once more, at a low rate.
    script:
      - python recipes/refine_bundle.py training/bundle/model corpus/bundle training/bundle/refined
    deps: [corpus/bundle, training/bundle/model]
    outputs: [training/bundle/refined]

  - name: export-bundle
    help: Replace the aspect model in spacy_cnn/bundles/en.
    script:
      - python recipes/export_bundle.py training/bundle/refined
    deps: [training/bundle/refined]

  - name: export-labels
    help: Replace the labelled texts that ship for `spacy-cnn distill`.
    script:
      - python recipes/export_labels.py corpus/bundle
    deps: [corpus/bundle, recipes/labels]

  - name: export-sentence-encoder
    help: Rebuild the bundled sentence encoder, which themes and untrained search use.
    script:
      - python recipes/build_sentence_encoder.py assets corpus/bundle/raw.jsonl training/sentence-encoder
    deps: [corpus/bundle, recipes/labels]

  - name: export-vectors
    help: Rebuild the bundled general vectors. Needs en_core_web_lg.
    script:
      - python recipes/build_vectors.py en_core_web_lg

  - name: bundle-languages
    help: Rebuild the other languages' bundles from the English one. Over an hour; resumes if stopped.
    script:
      - python recipes/build_word_lists.py
      - python recipes/build_language.py assets training/languages es de fr nl zh
    deps: [assets/absa, assets/feedback, recipes/labels, spacy_cnn/bundles/en/weights.msgpack]

  - name: assets-tagging
    help: Fetch the tagging and similarity sets, and raw text.
    script:
      - python recipes/fetch.py assets tagging/conll tagging/ud_ tagging/wnut17 similarity reviews/dmaste_amazon

  - name: assets-roles
    help: Fetch PropBank's English Web Treebank, and give it the words of UD English EWT.
    script:
      - python recipes/fetch.py assets tagging/propbank_ewt

  - name: assets-classes
    help: Fetch the classification sets.
    script:
      - python recipes/fetch.py assets classification

  - name: assets-imdb
    help: Fetch half of IMDB's labelled reviews.
    script:
      - python recipes/fetch.py assets documents/imdb

  - name: assets-pairs
    help: Fetch the matching and translation sets.
    script:
      - python recipes/fetch.py assets matching translation

  - name: train-pos
    help: Tag UD English EWT and Chinese GSD.
    script:
      - python benchmarks/tagging.py assets metrics/tagging ewt-cnn gsd-cnn
    deps: [assets/tagging/ud_english_ewt, assets/tagging/ud_chinese_gsd]
    outputs: [metrics/tagging/ewt-cnn, metrics/tagging/gsd-cnn]

  - name: train-chunk
    help: Chunk CoNLL-2000.
    script:
      - python benchmarks/tagging.py assets metrics/tagging conll2000-cnn
    deps: [assets/tagging/conll2000]
    outputs: [metrics/tagging/conll2000-cnn]

  - name: train-ner
    help: Find CoNLL-2003's entities. Its text is for research only.
    script:
      - python benchmarks/tagging.py assets metrics/tagging conll2003-cnn
    deps: [assets/tagging/conll2003]
    outputs: [metrics/tagging/conll2003-cnn]

  - name: train-multitask
    help: Learn tags, chunks and entities from three corpora.
    script:
      - python benchmarks/tagging.py assets metrics/tagging mixed-cnn
    deps: [assets/tagging/ud_english_ewt, assets/tagging/conll2000, assets/tagging/conll2003]
    outputs: [metrics/tagging/mixed-cnn]

  - name: train-srl
    help: Label PropBank's roles.
    script:
      - python benchmarks/tagging.py assets metrics/tagging propbank-cnn
    deps: [assets/tagging/propbank_ewt]
    outputs: [metrics/tagging/propbank-cnn]

  - name: train-pretraining
    help: Pretrain a lookup table, and compare the starts of a tagger.
    script:
      - python benchmarks/pretraining.py assets metrics/tagging
    deps:
      - assets/tagging/ud_english_ewt
      - assets/similarity
      - assets/reviews/dmaste_amazon
      - assets/matching
    outputs:
      - metrics/tagging/tenth-random
      - metrics/tagging/tenth-pretrained
      - metrics/tagging/tenth-bundled

  - name: train-textcat
    help: Classify English and Chinese sentences.
    script:
      - python benchmarks/classification.py assets metrics/classes mr-cnn waimai-cnn
    deps: [assets/classification/mr, assets/classification/waimai_10k]
    outputs: [metrics/classes/mr-cnn, metrics/classes/waimai-cnn]

  - name: distill-sst2
    help: Distil a tuned DistilBERT, and score both on SST-2. Resumes if stopped.
    script:
      - python benchmarks/distillation.py assets metrics/distillation
    deps: [assets/classification, assets/documents/imdb]
    outputs: [metrics/distillation]

  - name: train-summarizer
    help: Classify and summarise IMDB's reviews.
    script:
      - python benchmarks/summaries.py assets metrics/classes
    deps: [assets/documents/imdb]
    outputs: [metrics/classes/imdb]

  - name: train-categories
    help: Find SemEval-2016's categories in four languages, and Chinese terms.
    script:
      - python benchmarks/categories.py assets metrics/categories
    deps: [assets/absa/semeval2016, assets/absa/m_absa/restaurant/zh]
    outputs: [metrics/categories]

  - name: train-search
    help: Search Cranfield.
    script:
      - python benchmarks/matching.py assets metrics/matching cranfield
    deps: [assets/matching/cranfield]
    outputs: [metrics/matching/cranfield]

  - name: train-answers
    help: Select answers on WikiQA and TrecQA, and distil a cross-encoder on WikiQA.
    script:
      - python benchmarks/matching.py assets metrics/matching wikiqa trecqa wikiqa-distilled
    deps: [assets/matching/wikiqa, assets/matching/trecqa]
    outputs: [metrics/matching/wikiqa, metrics/matching/trecqa]

  - name: train-facts
    help: Match questions to relations.
    script:
      - python benchmarks/matching.py assets metrics/matching simplequestions webquestions abstaining
    deps: [assets/matching/simplequestions_wikidata, assets/matching/webquestions]
    outputs:
      - metrics/matching/simplequestions
      - metrics/matching/webquestions
      - metrics/matching/abstaining

  - name: train-phrases
    help: Choose translations of Multi30k's phrases.
    script:
      - python benchmarks/matching.py assets metrics/matching phrases
    deps: [assets/translation/multi30k]
    outputs: [metrics/matching/phrases]

  - name: train-translation
    help: Translate Multi30k from German to English.
    script:
      - python benchmarks/translation.py assets metrics/translation
    deps: [assets/translation/multi30k]
    outputs: [metrics/translation/multi30k]

  - name: measure-tasks
    help: Train every task's models and their peers. About three hours; resumes if stopped.
    script:
      - python benchmarks/tagging.py assets metrics/tagging
      - python benchmarks/pretraining.py assets metrics/tagging
      - python benchmarks/classification.py assets metrics/classes
      - python benchmarks/summaries.py assets metrics/classes
      - python benchmarks/categories.py assets metrics/categories
      - python benchmarks/matching.py assets metrics/matching
      - python benchmarks/translation.py assets metrics/translation
    deps:
      - assets/tagging/ud_english_ewt
      - assets/tagging/ud_chinese_gsd
      - assets/tagging/conll2000
      - assets/tagging/conll2003
      - assets/tagging/propbank_ewt
      - assets/similarity
      - assets/reviews/dmaste_amazon
      - assets/classification
      - assets/documents/imdb
      - assets/absa/semeval2016
      - assets/absa/m_absa/restaurant/zh
      - assets/matching
      - assets/translation
    outputs:
      - metrics/tagging
      - metrics/classes
      - metrics/categories
      - metrics/matching
      - metrics/translation

  - name: measure-accuracy
    help: Score the bundled model, its topics, and Poria's rules (which need en_core_web_sm).
    script:
      - python benchmarks/accuracy.py assets
      - python benchmarks/feedback.py assets corpus/bundle
      - python benchmarks/languages.py assets
      - python benchmarks/themes.py assets
      - python benchmarks/rules.py assets
    deps: [assets/absa, assets/feedback, corpus/bundle]

  - name: measure-teacher
    help: Score the bundled model's teacher.
    script:
      - python benchmarks/accuracy.py assets --teacher corpus/bundle training/bundle/cache
      - python benchmarks/feedback.py assets corpus/bundle --teacher training/bundle/cache
    deps: [assets/absa, corpus/bundle, training/bundle/scores.json]

  - name: measure-training
    help: Train the shipped configs and spaCy's ner on SemEval-2014, and score them.
    script:
      - python benchmarks/training.py assets
    deps: [assets/absa/semeval2014]

  - name: measure-speed
    help: Time prediction and training against their peers, the command line, and Spark (which needs Java).
    script:
      - python benchmarks/speed.py assets
      - python benchmarks/scaling.py assets
      - python benchmarks/report.py assets
      - python benchmarks/hardware.py assets
      - python benchmarks/startup.py assets metrics
      - python benchmarks/components.py assets metrics
      - python benchmarks/training_speed.py assets metrics
      - python benchmarks/retrieval.py assets metrics/matching
    deps:
      - assets/reviews
      - assets/classification
      - assets/tagging/wnut17
      - assets/absa/semeval2014
      - assets/matching
      - metrics/tagging
      - metrics/classes
      - metrics/categories
      - metrics/matching
      - metrics/translation
