"""Settings for a process that is ours alone: a command or a worker. The library never applies them to its caller's."""

import enum
import gc
import sys

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


def tune_interpreter() -> None:
    # A report makes thousands of objects that all die with it, so frequent collections only walk the living.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    if sys.version_info < (3, 12) and "__getattr__" in vars(enum.EnumType):
        # This fallback makes every `Role.SITE` four times as slow, and no member needs it. Python 3.12 removed it.
        delattr(enum.EnumType, "__getattr__")
