"""A page of ours, printed to PDF."""

import contextlib
import io
import logging
from collections.abc import Iterator

from tumorboard.evidence import MissingExtra, UnwritableFile

_PRINT_INSTEAD = "Or write an .html page and print that."


def print_pdf(page: str, name: str) -> bytes:
    """`name` is the file that an error will speak of."""
    try:
        # Without Pango it prints advice to standard output, where a caller may be expecting JSON.
        with contextlib.redirect_stdout(io.StringIO()):
            import weasyprint  # type: ignore[import-untyped]
    except ImportError as error:
        raise MissingExtra("Writing a PDF", "pdf") from error
    except OSError as error:
        remedy = f"Install it (Debian: libpangoft2-1.0-0; macOS: brew install pango). {_PRINT_INSTEAD}"
        raise UnwritableFile(name, "the Pango library is missing", remedy) from error

    with _library_warnings() as warnings:
        offline = weasyprint.URLFetcher(allowed_protocols=["data"])
        pdf: bytes = weasyprint.HTML(string=page, url_fetcher=offline).write_pdf()
    if any(_lacks_a_letter(warning) for warning in warnings):
        remedy = f"Install one (for Chinese, on Debian: fonts-noto-cjk). {_PRINT_INSTEAD}"
        raise UnwritableFile(name, "no installed font has some of its characters", remedy)
    return pdf


def _lacks_a_letter(warning: logging.LogRecord) -> bool:
    """A box in place of a word loses it. One in place of a stray symbol from a scan loses nothing."""
    characters = warning.args if ".notdef" in str(warning.msg) and isinstance(warning.args, tuple) else ()
    return any(isinstance(character, str) and character.isalnum() for character in characters[:1])


@contextlib.contextmanager
def _library_warnings() -> Iterator[list[logging.LogRecord]]:
    """Keeps them out of the logs, since they repeat characters of the page."""
    records: list[logging.LogRecord] = []

    def keep(record: logging.LogRecord) -> bool:
        records.append(record)
        return False

    logger = logging.getLogger("weasyprint")
    logger.addFilter(keep)
    try:
        yield records
    finally:
        logger.removeFilter(keep)
