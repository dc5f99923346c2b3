"""The analyst's workflow: analysis, topics, aggregation, the report and Spark."""

from .aggregation import aggregate, summarize
from .analyzer import Analyzer
from .report import write_report

__all__ = ["Analyzer", "aggregate", "summarize", "write_report"]
