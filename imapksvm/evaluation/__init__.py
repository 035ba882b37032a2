"""Replays of labelled corpora, their figures, and the paper's experiment."""
