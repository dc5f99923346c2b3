"""Finding, naming and assigning topics and themes: one rule for every caller."""

from .assignment import Assignment, Themes, verdicts
from .discovery import SAMPLE_SIZE, find_themes
from .outline import OVERALL, Outline, Theme, check_outline, read_outline
from .remarks import Judgement, Remark, make_remarks

__all__ = [
    "OVERALL",
    "SAMPLE_SIZE",
    "Assignment",
    "Judgement",
    "Outline",
    "Remark",
    "Theme",
    "Themes",
    "check_outline",
    "find_themes",
    "make_remarks",
    "read_outline",
    "verdicts",
]
