"""The polarities' colours. displaCy imports this in every program, so it imports nothing."""

COLORS = {"POSITIVE": "#a6dcbf", "NEGATIVE": "#f6b3a8", "NEUTRAL": "#dddddd"}
