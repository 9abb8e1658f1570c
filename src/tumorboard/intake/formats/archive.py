"""ZIP files, read in memory: no member is ever written to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator

from tumorboard.evidence import UnreadableFile
from tumorboard.intake import limits
from tumorboard.intake.litter import is_litter
from tumorboard.intake.source import Part, Source
from tumorboard.intake.text import decode

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, NotImplementedError, OverflowError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile cannot cap what the others expand to


class Archive:
    def __init__(self, source: Source) -> None:
        self._source = source
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.content))
        except _DAMAGE as error:
            raise source.damaged("a ZIP or Word file") from error
        self.members = {member.filename: member for member in self._zip.infolist()}
        self.files = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        source.allowance.take_unpacked(source.name, sum(member.file_size for member in self.files))

    def unpack(self, member: zipfile.ZipInfo, name: str) -> bytes:
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableFile(name, "it is encrypted and needs a password", "Unpack it first.")
        if member.compress_type not in _BOUNDED_METHODS:
            raise UnreadableFile(name, "it is compressed by a method other than Deflate", "Unpack it first.")
        limits.check_size(name, member.file_size)
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
        except _DAMAGE as error:
            raise UnreadableFile(name, "it is damaged or cut short", "Export or copy it again.") from error


def read(source: Source, archive: Archive) -> Iterator[Part]:
    members = sorted(((_path(member), member) for member in archive.files), key=lambda pair: pair[0])
    members = [(path, member) for path, member in members if not is_litter(path)]
    if not members:
        raise UnreadableFile(source.name, "it holds no files")
    source.allowance.take_files(source.name, len(members))
    for path, member in members:
        name = f"{source.name}/{path}"
        try:
            yield from source.read_inner(name, archive.unpack(member, name))
        except UnreadableFile as error:
            yield error


def _path(member: zipfile.ZipInfo) -> str:
    """Windows writes names in its own code page, and macOS in UTF-8, and neither says so."""
    name = member.filename if member.flag_bits & _UTF8_NAME else decode(member.filename.encode("cp437", "replace"))
    return name.replace("\\", "/")
