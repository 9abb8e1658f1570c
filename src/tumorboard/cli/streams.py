"""Standard output and error. What a report says reaches them as text, never as a command to the terminal."""

import io
import json
import re
import sys
from typing import Any

# Controls that a terminal obeys, marks that reorder a line, and halves of characters that cannot be encoded.
_UNSAFE = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_JSON = re.compile(f"[{_UNSAFE}]")
_UNSAFE_IN_TEXT = re.compile(f"[\x00-\x1f{_UNSAFE}]")


def prepare_streams() -> None:
    """Let a terminal that cannot show Chinese show a question mark, where Python would raise."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def inert(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal would act on."""
    return _UNSAFE_IN_TEXT.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def print_json(value: Any) -> None:
    """Always in UTF-8, whatever the terminal's encoding. Indented for a person, one line for a program."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=2 if sys.stdout.isatty() else None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
