"""From a file's bytes to its text."""

from raytaxo.errors import InputError

# What Excel and Notepad write. Offered more, the detector misreads short files.
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "gb18030",
)
NOT_TEXT = "The file is not text in UTF-8, UTF-16, Windows-1252 or GBK. Save it as UTF-8."


def encoding_of(data: bytes) -> str:
    """The codec for a file that starts with `data`. It drops a byte order mark when it decodes."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def decode(data: bytes) -> str:
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:
        raise InputError(NOT_TEXT) from None
    if "\0" in text:
        raise InputError(NOT_TEXT)
    return text
