"""The page's scripts and styles, joined for inlining."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)
_STYLES = ("base.css", "sections.css", "controls.css", "media.css")


@cache
def join_scripts() -> str:
    """Return `main.js` after all that it imports, as one module. They share its top-level names."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in sources:
            source = _read("scripts", name)
            for imported in _IMPORT.findall(source):
                add(imported)
            sources[name] = re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))

    add("main.js")
    return "\n".join(sources.values())


def hash_scripts() -> str:
    """Return the hash by which the page's security policy lets that module run, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(join_scripts().encode()).digest()).decode()


def join_styles() -> str:
    """Return the style sheets as one."""
    return "\n".join(_read("styles", name) for name in _STYLES)


def _read(folder: str, name: str) -> str:
    return files(__package__).joinpath(folder, name).read_text("utf-8")
