"""Sharing records out among workers, and getting their products back in order."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Generic, Protocol

from tumorboard.evidence import Patient, TumorboardError
from tumorboard.intake.cohorts import Record
from tumorboard.pipeline.cohort.outcome import Product, Task

_CHUNK_RECORDS = 32
_CHUNK_CHARACTERS = 200_000
_CHUNKS_AHEAD = 8  # for each worker: enough that one long scan does not leave the others idle


class WorkerDied(Exception):
    """The process that held a chunk is gone, through that chunk's fault or not."""


class WorkersUnavailable(TumorboardError):
    """No worker can be started or reached. What was finished is kept for `--resume`."""


@dataclass(frozen=True, slots=True, repr=False)  # a cluster logs the repr of a task that fails
class Chunk(Generic[Product]):
    task: Task[Product]
    records: list[Record]

    def run(self) -> list[Product]:
        return [self.task.run(record) for record in self.records]


class Pool(Protocol):
    size: int

    def run(self, chunk: Chunk[Product]) -> list[Product]:
        """Called from up to `size` threads at once. Raises `WorkerDied`, and is usable afterwards."""

    def close(self) -> None:
        """End the workers' part in this run, and with it every call to `run` that is still waiting."""


def in_order(pool: Pool, task: Task[Product], records: Iterable[Record], count: int) -> Iterator[Product]:
    """One product a record. Only a few chunks are ever read ahead. Close the pool if this is left unfinished."""
    waiting: deque[tuple[Chunk[Product], Future[list[Product]]]] = deque()

    def oldest() -> list[Product]:
        chunk, future = waiting.popleft()
        try:
            return future.result()
        except WorkerDied:
            wait([later for _, later in waiting])
            return [_alone(pool, task, record) for record in chunk.records]

    threads = ThreadPoolExecutor(pool.size)
    try:
        for group in _grouped(records, min(_CHUNK_RECORDS, count // (pool.size * _CHUNKS_AHEAD))):
            chunk = Chunk(task, group)
            waiting.append((chunk, threads.submit(pool.run, chunk)))
            while waiting and (len(waiting) >= pool.size * _CHUNKS_AHEAD or waiting[0][1].done()):
                yield from oldest()
        while waiting:
            yield from oldest()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _alone(pool: Pool, task: Task[Product], record: Record) -> Product:
    """With nothing else running, a death can only be this record's doing."""
    try:
        return pool.run(Chunk(task, [record]))[0]
    except WorkerDied:
        return task.fail(record, "its worker died twice, perhaps for lack of memory.")


def _grouped(records: Iterable[Record], most: int) -> Iterator[list[Record]]:
    """Text goes in groups, to spread the cost of sending it. Files go alone, since a scan takes seconds."""
    group, characters = [], 0
    for record in records:
        group.append(record)
        if isinstance(record.content, Patient):
            characters += sum(len(document.text) for document in record.content.documents)
        if len(group) >= most or characters >= _CHUNK_CHARACTERS or not record.rows:
            yield group
            group, characters = [], 0
    if group:
        yield group
