"""Hiding the e-mail addresses and phone numbers that people write into their reviews."""

import re

_EMAIL = re.compile(
    r"(?<![\w.+%-])[\w.+%-]{1,64}(?:[@＠]| [@＠] | ?[(\[]at[)\]] ?)"
    r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}(?:\.| ?[(\[]dot[)\]] ?)[^\W\d_]{2,24}",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"[+(]{0,2}\d(?:(?:[ ./‐-―-]{0,3}|\)[ .-]?|[ .-]?\()\d){6,}")
_DATE = r"(?:(?:19|20)\d\d[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)?\d\d)"
_SINGLE = rf"(?:{_DATE}|(?:19|20)\d\d|\d\d?[./]\d\d?|\d{{1,3}}\.\d\d)"
_NOT_A_PHONE = re.compile(
    rf"""\(?(?:
    {_DATE} (?:\ \d\d?)?                          # Perhaps with the hour of a time.
    | {_SINGLE} (?:\ ?[/‐-―-]\ ?|\.?\ \(?) {_SINGLE}   # Ranges of dates, years, times or prices.
    | [1-9]\d{{0,2}} (?:[\ .]000)+ | [1-9] (?:[\ .]\d{{3}}){{2}} | \d+\.\d\d?  # Amounts.
    | \d\.\d+\.\d+                                # Versions.
    )""",
    re.VERBOSE,
)
_MIGHT_HOLD_ONE = re.compile(r"[@＠]|[(\[]at[)\]]", re.IGNORECASE)


def mask(text: str) -> str:
    """Replace each address and number with as many bullets, so that offsets still hold.

    Any run of seven digits or more goes, unless it is a date, an amount or a version. That also
    hides most numbers of cards, accounts and orders.
    """
    if _MIGHT_HOLD_ONE.search(text):
        text = _EMAIL.sub(_blot, text)
    return _DIGITS.sub(lambda run: run[0] if _NOT_A_PHONE.fullmatch(run[0]) else _blot(run), text)


def _blot(match: re.Match) -> str:
    return "•" * len(match[0])
