"""Languages as exports name them."""

import re
from functools import lru_cache

_NAMES = {
    "en": "eng english inglés englisch anglais 英语 英文",
    "es": "spa spanish español espanol castellano spanisch espagnol 西班牙语",
    "de": "deu ger german deutsch alemán allemand 德语",
    "fr": "fra fre french français francais francés französisch 法语",
    "zh": "zho chi cn chinese mandarin chino chinesisch chinois 中文 简体中文 繁體中文",
    "ja": "jpn jp japanese 日本語",
    "pt": "por portuguese português",
    "it": "ita italian italiano",
    "nl": "nld dut dutch nederlands",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def read_language(value: object) -> str | None:
    """Return the two-letter code behind "de", "de-CH", "deu", "German" or "Deutsch", or None."""
    return _read(value[:40]) if isinstance(value, str) else None


@lru_cache(maxsize=1000)
def _read(value: str) -> str | None:
    first = re.split(r"[\W_]+", value.strip().casefold())[0]
    return _CODES.get(first) or (first if re.fullmatch("[a-z]{2}", first) else None)
