"""The analyst's workflow: input, analysis, the findings tables, exports and Spark."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .analyzer import Analyzer

if TYPE_CHECKING:
    from ..report.aggregation import aggregate, summarize
    from ..report.page import write_report
    from .findings import Findings
    from .workflow import analyze

__all__ = ["Analyzer", "Findings", "aggregate", "analyze", "summarize", "write_report"]

_MODULES = {
    "Findings": ".findings",
    "aggregate": "..report.aggregation",
    "analyze": ".workflow",
    "summarize": "..report.aggregation",
    "write_report": "..report.page",
}


def __getattr__(name: str) -> Any:
    """Import on first use all that needs PyArrow, which a service's `Analyzer` does not."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
