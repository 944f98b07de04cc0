"""Bytes to text, for tables and settings alike."""

from pathlib import Path

from nearfield.errors import InputError

# Each with the codec that takes off its byte-order mark. An unrestricted guess would turn m²/s into mČ/s.
_CODECS = {"utf-8": "utf-8-sig", "utf-16le": "utf-16", "utf-16be": "utf-16", "cp1252": "cp1252"}


def find_encoding(path: Path) -> str:
    """Return the file's encoding: that of its byte-order mark, or else UTF-8, or else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(path.read_bytes() or b"\n", user_encodings=["utf-8", "cp1252"])
    if text.original_encoding not in _CODECS or text.contains_replacement_characters:
        raise InputError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.", file=str(path))
    return _CODECS[text.original_encoding]
