"""Offline OCR of one page, in English or Chinese, whichever way up it lies."""

import hashlib
import math
import multiprocessing
import os
import re
import threading
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from statistics import median
from typing import Any

from PIL import Image

from tumorboard.intake.scans import cache as page_cache
from tumorboard.intake.scans.order import by_position
from tumorboard.intake.scans.page import LONGEST_SIDE, Page, Piece, Rectangle

_REVISION = 2  # of this module's output; a new one leaves the old cache entries unused
_UPRIGHT_SCORE = 0.92
_DOUBTFUL_SCORE = 0.8
_NOISE_SCORE = 0.5
_SHORTEST_DOUBTFUL_LINE = 6  # specks and stamps give short lines with low scores on every real scan
_INKED_SHARE = 0.005
_MOST_THREADS = 4
_SPLIT_SIZE = re.compile(r"(?<![\d.])\d\.? \.?\d ?[mc]m")  # "4 8mm" is 48 mm, or station 4 and 8 mm
_LOCK = threading.Lock()

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class _Found:
    text: str
    score: float
    corners: list[Point]
    """Clockwise from the top left."""

    @property
    def width(self) -> float:
        return math.dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        return math.dist(self.corners[0], self.corners[3])


@dataclass(frozen=True, slots=True)
class _Attempt:
    turns: int
    """Quarter turns anticlockwise."""
    size: tuple[int, int]
    found: list[_Found]

    @property
    def sideways(self) -> bool:
        return sum(line.height - line.width for line in self.found) > 0

    @property
    def score(self) -> float:
        weights = [max(line.width, line.height) for line in self.found]
        return sum(line.score * weight for line, weight in zip(self.found, weights, strict=True)) / (sum(weights) or 1)


def recognise(image: Image.Image, use_cache: bool) -> Page:
    image = image.convert("RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    key = hashlib.sha256(f"{_REVISION} {version('rapidocr')} {image.size}".encode() + image.tobytes()).hexdigest()
    if use_cache and (page := page_cache.load(key)):
        return page
    page = _page(_upright(image))
    if not page.lines and _has_ink(image):
        page.doubts = ["has a picture in which no text was found"]
    if use_cache:
        page_cache.store(key, page)
    return page


def _has_ink(image: Image.Image) -> bool:
    """The blank back of a sheet is no cause for doubt; a page that is too faint or blurred to read is."""
    shades = image.convert("L").histogram()
    paper = shades.index(max(shades))
    return sum(shades[: max(paper - 30, 0)]) + sum(shades[paper + 30 :]) > _INKED_SHARE * sum(shades)


def _threads() -> int:
    """A batch worker is told its share of the cores in OMP_NUM_THREADS, which ONNX Runtime does not read itself."""
    share = os.environ.get("OMP_NUM_THREADS", "").strip()
    if share.isdecimal() and int(share):
        cores = int(share)
    else:
        cores = 1 if multiprocessing.parent_process() else os.cpu_count() or 1
    return min(cores, _MOST_THREADS)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.use_cls": False,  # it turns single lines over, wrongly at times; whole pages are turned instead
            "Global.text_score": 0.0,
            "Global.max_side_len": LONGEST_SIDE,
            "Global.log_level": "critical",
            "Det.limit_type": "max",
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line, which is slower on a CPU
            "EngineConfig.onnxruntime.intra_op_num_threads": _threads(),
        }
    )


def _attempt(image: Image.Image, turns: int) -> _Attempt:
    turned = image.rotate(90 * turns, expand=True)
    with _LOCK:
        result = _engine()(turned)
    if not getattr(result, "txts", None):
        return _Attempt(turns, turned.size, [])
    lines = zip(result.txts, result.scores, result.boxes.tolist(), strict=True)
    return _Attempt(turns, turned.size, [_Found(text.strip(), score, corners) for text, score, corners in lines])


def _upright(image: Image.Image) -> _Attempt:
    if min(image.size) < 16:
        return _Attempt(0, image.size, [])
    best = _attempt(image, 0)
    if best.sideways:  # the engine turns each tall line anticlockwise, so its score tells which way is up
        best = _attempt(image, 1 if best.score >= _UPRIGHT_SCORE else 3)
    if best.found and best.score < _UPRIGHT_SCORE:
        best = max(best, _attempt(image, (best.turns + 2) % 4), key=lambda attempt: attempt.score)
    return best


def _page(attempt: _Attempt) -> Page:
    tilts = [_tilt(line) for line in attempt.found if line.width > 5 * line.height]
    tilt = median(tilts or [0])
    pieces = [_piece(line, tilt, attempt) for line in attempt.found if line.text and line.score >= _NOISE_SCORE]
    page = Page(by_position(pieces))
    if any(line.score < _DOUBTFUL_SCORE and len(line.text) >= _SHORTEST_DOUBTFUL_LINE for line in attempt.found):
        page.doubts.append("has lines that OCR could not read with confidence")
    if any(_SPLIT_SIZE.search(piece.text) for piece in pieces):
        page.doubts.append("has a size that OCR may have split in two")
    return page


def _tilt(line: _Found) -> float:
    (x0, y0), (x1, y1) = line.corners[:2]
    return math.atan2(y1 - y0, x1 - x0)


def _piece(line: _Found, tilt: float, attempt: _Attempt) -> Piece:
    cos, sin = math.cos(tilt), math.sin(tilt)
    level = [(x * cos + y * sin, y * cos - x * sin) for x, y in line.corners]
    shown = [(x / attempt.size[0], y / attempt.size[1]) for x, y in line.corners]
    for _ in range(attempt.turns):
        shown = [(1 - y, x) for x, y in shown]
    return Piece(line.text, *_bounds(level), _bounds(shown))


def _bounds(points: list[Point]) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return round(min(xs), 4), round(min(ys), 4), round(max(xs), 4), round(max(ys), 4)
