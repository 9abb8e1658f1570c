"""Workers on a Dask cluster. They are sent content, not paths, so they need no shared disk."""

from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic

from tumorboard.evidence import MissingExtra
from tumorboard.pipeline.cohort.outcome import Product
from tumorboard.pipeline.cohort.pool import Chunk, WorkerDied, WorkersUnavailable

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 60


@dataclass(frozen=True, slots=True, repr=False)
class _Shipment(Generic[Product]):
    """A chunk, and the content of the hospital's rule file that its options name."""

    chunk: Chunk[Product]
    guideline: bytes | None

    def run(self) -> list[Product]:
        task = self.chunk.task
        if task.options.guideline and self.guideline is not None:
            name = task.options.guideline.name
            here = Path(_folder_holding(name, self.guideline).name, name)
            task = replace(task, options=replace(task.options, guideline=here))
        return Chunk(task, self.chunk.records).run()


@cache
def _folder_holding(name: str, content: bytes) -> TemporaryDirectory[str]:
    """Kept until the worker ends, so that the rules are compiled once and not for each chunk."""
    folder = TemporaryDirectory(prefix="tumorboard-")
    Path(folder.name, name).write_bytes(content)
    return folder


class Cluster:
    def __init__(self, address: str, size: int | None) -> None:
        """`size` is how many chunks are out at once: by default one for each thread that the cluster has now."""
        try:
            import distributed
        except ImportError as error:
            raise MissingExtra("--scheduler", "dask") from error
        self._dask: Any = distributed
        self._address = address
        with ExitStack() as on_error:
            try:
                self._dask.comm.get_address_host_port(address)  # given a malformed one, the client hangs
                self._client = self._dask.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
            except (OSError, ValueError) as error:
                raise self._unavailable("it does not answer. An address looks like tcp://host:8786") from error
            on_error.callback(self.close)
            self._check_workers()
            self.size: int = size or sum(self._client.nthreads().values())
            on_error.pop_all()

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise self._unavailable("it has no workers") from None
        ours = version("tumorboard")
        for worker, theirs in self._client.run(version, "tumorboard", on_error="return").items():
            if theirs != ours:
                raise self._unavailable(f"the worker at {worker} does not have tumorboard {ours}")

    def run(self, chunk: Chunk[Product]) -> list[Product]:
        portable = replace(chunk, records=[record.portable() for record in chunk.records])
        guideline = chunk.task.options.guideline
        shipment = _Shipment(portable, guideline.read_bytes() if guideline else None)
        try:
            products: list[Product] = self._client.submit(shipment.run, pure=False).result()
        except self._dask.KilledWorker:
            raise WorkerDied from None
        except (CancelledError, OSError, self._dask.client.ClosedClientError) as error:
            raise self._unavailable("the connection was lost. Add --resume to go on") from error
        return products

    def close(self) -> None:
        self._client.close()

    def _unavailable(self, cause: str) -> WorkersUnavailable:
        return WorkersUnavailable(f"Cannot use the Dask scheduler at {self._address}: {cause}.")
