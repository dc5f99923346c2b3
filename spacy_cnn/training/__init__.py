"""Distillation and calibration. Only `teacher` needs the `distill` extra."""
