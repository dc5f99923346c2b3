"""Fast convolutional networks for spaCy. `nlp.add_pipe("cnn_aspect")` needs no import of this."""
