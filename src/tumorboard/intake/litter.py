"""Files that operating systems and office programs leave in folders. Only these are passed over in silence."""

_NAMES = {".ds_store", "thumbs.db", "desktop.ini", "__macosx", ".git", ".gitkeep", ".gitattributes"}
_PREFIXES = ("._", "~$", ".~lock.")


def is_litter(path: str) -> bool:
    return any(part in _NAMES or part.startswith(_PREFIXES) for part in path.lower().split("/"))
