"""Sorting what reviews say under topics."""
