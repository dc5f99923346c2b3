# The prose of docs/components.md. `make reference` adds the defaults, and refuses to run if a
# factory, a setting or an attribute that it `assigns` is missing here.

cnn_aspect:
  guide: aspects.md
  settings:
    spans_key: The group to write. With another key, opinions go to `<key>_opinions`.
    threshold: >
      Aspects, and opinions with no term, are dropped under this confidence, which trades recall for
      precision.
    model: The bundled model's architecture. Any other needs training.
  writes:
    '`doc.spans["aspects"]`': >
      Terms. `label_` is `positive`, `negative` or, for a bare mention, `neutral`.
    '`doc.spans["opinions"]`': >
      The words that judge, negation included, whether or not they have a term. Absent if the
      training data had none.
    '`span._.aspect`': >
      A read-only record: `polarity`, `confidence`, `opinions` (from its own sentence), `topic` and
      `request`.
    '`span._.opinion`': >
      On an opinion's span, a read-only record: `polarity`, `confidence` and `request`.
    '`doc._.aspect_verdict`': >
      `positive` or `negative` if that [clearly leads](aspects.md#complaints-requests-and-the-verdict)
      among the judgements, else `mixed`,
      or `neutral` if there are none
  more: |
    Until it is trained or loaded, it uses its language's [bundled model](languages.md), with no need for
    `initialize()`. An aspect's confidence is the probability that the span and its polarity are both
    right. An opinion's is the probability that words there judge with that polarity.

    | In `[initialize.components.cnn_aspect]` | Meaning |
    |---|---|
    | `fine_tune` | By default, training goes on from the component's own weights, or from the bundled ones if `model` is theirs. `false` starts from random weights, and `true` refuses to. |
    | `base_model` | A saved or installed pipeline, whose architecture and weights it starts from |
    | `labels` | Labels to add to those of the data |
  scores:
    '`spans_aspects_p/r/f`, `_per_type`': Term and polarity together (end to end)
    '`spans_sc_p/r/f`, `_per_type`': A copy, which `spacy evaluate` prints as SPAN P, R and F
    '`aspects_polar_p/r/f`': The same, with neutral dropped from both sides (opinion F1)
    '`aspects_term_p/r/f`': The term alone
    '`aspects_polarity_acc`': Polarity, given the gold terms
    '`spans_opinions_p/r/f`': Opinion words and their polarity
    '`aspects_ece`, `opinions_ece`': Expected calibration error, over ten bins

cnn_sentiment:
  guide: aspects.md#your-own-spans
  settings:
    sources: >
      The span groups to read, where `ents` is `doc.ents`. A name that seems misspelt is an error:
      one that a doc lacks, when it has a group of a like name or only groups that are not read.
    entity_labels: >
      The labels of the spans to judge. `null` is all but `CARDINAL`, `DATE`, `MONEY`, `ORDINAL`,
      `PERCENT`, `QUANTITY` and `TIME`.
    spans_key: The group to write
    threshold: As for `cnn_aspect`
    model: As for `cnn_aspect`
  writes:
    '`doc.spans["sentiment"]`': A copy of each distinct span with its ids, labelled with its polarity
    '`span._.aspect`': As for `cnn_aspect`, with the span's `entity_label` and `entity_id`
    '`doc.spans["sentiment_opinions"]`, `span._.opinion`, `doc._.aspect_verdict`': As for `cnn_aspect`
  scores:
    '`sentiment_polarity_acc`': Polarity, given the gold spans

cnn_aspect_topics:
  guide: aspects.md#topics
  settings:
    topics: Names, each with example words. `null` takes the built-in ones, which have English names.
    similarity: >
      The least cosine between a judgement and a topic's name or one of its words, the
      [thesaurus'](themes.md#your-own-topics) included. `null` is 0.5.
    spans_key: The group to sort
  writes:
    '`span._.aspect.topic`': The term's topic, or `None`
    '`doc._.aspect_topics`': "The verdict on every topic: a polarity, `mixed` or `not mentioned`"
  more: |
    The bundled languages use the sentence encoder. Others use the pipeline's word vectors, or
    else match the example words exactly.

cnn_aspect_patterns:
  guide: aspects.md#rules
  settings:
    rules: Some of those below
    spans_key: The group to mend
  writes:
    '`doc.spans["aspects"]`, `span._.aspect`, `span._.opinion`, `doc._.aspect_verdict`': >
      As for `cnn_aspect`
  more: |
    | In `rules` | Effect |
    |---|---|
    | `judged_subject` | Marks the subject of a word that an opinion word modifies |
    | `modified_subject` | Marks the subject of a verb with a modifier and no auxiliary |
    | `direct_object` | Marks the object of a verb with no auxiliary |
    | `copula` | Marks the subject of a copula |
    | `compound` | Extends a term across its noun compound |
    | `stop_words` | Trims stop words from a term's edges |

cnn_aspect_category:
  guide: categories.md
  settings:
    threshold: Replaces the least confidence that training tuned on the development set
  writes:
    '`doc._.aspect_categories`': >
      A read-only record for each sentence and category: `name`, `polarity`, `passage`, and the
      `confidence` that the sentence speaks of it
    '`doc.spans["categories"]`': Those sentences, labelled with their category
  scores:
    '`categories_p/r/f`, `_per_type`': "Each doc's distinct categories: SemEval-2016's slot 1"
    '`categories_polarity_acc`': "Polarity, given the gold categories: slot 3"
    '`categories_joint_p/r/f`': Both together

cnn_tagger:
  guide: tagging.md
  settings:
    target: '`"tag"`, `"pos"`, `"ents"`, or `"spans"` for a span group'
    spans_key: That group
    gold_from_ents: Whether a reference without the group has its spans in `doc.ents`
    loss: >
      `"sentence"` for the CRF's likelihood, or `"word"` for a softmax on each token. Decoding gives
      legal tags either way.
    overwrite: Whether to replace tags and entities that are already set. Blocked tokens count as set.
  writes:
    '`token.tag_`, `token.pos_`, `doc.ents` (`token.ent_iob_`, `token.ent_type_`) or `doc.spans["chunks"]`': >
      The `target`. Spans stay within any sentences that are set, and never start or end in white
      space.
  scores:
    '`tag_acc`, `pos_acc`, `ents_f`, `spans_<key>_f`': spaCy's. The last is repeated as `spans_f`.

cnn_srl:
  guide: roles.md
  settings:
    reach: Tokens on each side of a predicate in which its arguments can lie
    loss: >
      `"word"`, or `"sentence"` for the CRF's likelihood, which is slower with so many tags
  writes:
    '`doc._.frames`': >
      A tuple of read-only records: a `predicate`, and its `arguments` labelled with their roles.
      They survive `n_process`, `Doc.from_docs`, retokenising and `to_bytes`.
    '`doc.spans["predicates"]`': >
      The predicates. If you set this group first, the component labels those and finds no others.
  scores:
    '`roles_p/r/f`': Arguments, end to end. As in CoNLL-2005, one counts together with its `C-` parts.
    '`roles_given_p/r/f`': The same, given the gold predicates
    '`predicates_p/r/f`': Predicates

cnn_textcat:
  guide: classification.md
  settings:
    threshold: The least probability at which scoring counts a class that is not exclusive
  writes:
    '`doc.cats`': Each class's probability
  scores:
    '`cats_*`': spaCy's. With exclusive classes, `cats_micro_f` is the accuracy.
  more: |
    With two exclusive classes, `positive_label` under `[initialize.components.cnn_textcat]` makes
    `cats_score` the F1 of that class.

cnn_summarizer:
  guide: classification.md#summaries
  settings:
    sentences: How many to extract
    spans_key: The group to write
  writes:
    '`doc.cats`': Each class's probability
    '`doc.spans["summary"]`': >
      The sentences in the order of the text, labelled with the predicted class. Their saliency is
      in the group's `attrs["scores"]`.
  scores:
    '`cats_*`': As for `cnn_textcat`

cnn_ranker:
  guide: matching.md
  settings:
    loss: '`"softmax"` or `"hinge"`'
    negatives: >
      Wrong candidates that each training query borrows from others. One that lists none gets at
      least 4.
    cloze: >
      Made-up queries a step, each cut out of a long candidate. They teach a collection's words when
      real queries are few.
    curriculum: A wrong candidate with a `"stage"` of s is used after s times this many steps
  scores:
    '`map`, `mrr`, `ndcg`, `top_acc`': The ranking, with NDCG at 10 and ties going against the model

cnn_translator:
  guide: translation.md
  settings:
    beam_width: 1 is greedy and fastest
    subwords: SentencePiece's pieces for each language, which are saved with the model
  writes:
    '`doc._.translation`': The translated text
  scores:
    '`bleu`, `chrf`': sacreBLEU's, from 0 to 1
