"""A Dask cluster as a pool."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor

from buildaudit import __version__
from buildaudit.errors import BuildauditError

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


@contextlib.contextmanager
def dask_pool(scheduler: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise BuildauditError("--scheduler needs Dask", "Install the extra: buildaudit[dask].") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BuildauditError(
            f"no Dask scheduler answers at {scheduler}: {error}", "Give its address, as tcp://HOST:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            versions = set(client.run(_installed_version).values())
        except TimeoutError:
            raise BuildauditError(f"the cluster at {scheduler} has no worker", "Start some.") from None
        except ImportError:
            versions = set()
        if versions != {__version__}:
            raise BuildauditError(
                f"not every worker has buildaudit {__version__}", "Install that version on each of them."
            )
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))


def _installed_version() -> str:
    return __version__
