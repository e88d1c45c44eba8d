"""Pointing joblib at a Dask cluster. This module needs the `cluster` extra."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import joblib
from distributed import Client
from joblib._dask import DaskDistributedBackend

from engine.errors import InputError
from engine.text import _

PATIENCE_SECONDS = 10


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        # Told of one worker, as while another restarts, joblib would run the tasks here instead.
        return max(2, int(super().effective_n_jobs(n_jobs)))


@contextmanager
def on_cluster(address: str, shared: dict[int, Any]) -> Iterator[dict[int, Any]]:
    """Send each shared value once, and yield the futures that stand for them in tasks."""
    try:
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            _(
                "No Dask scheduler answers at {address}. Check that it is running, and the address that it printed.",
                address=address,
            )
        ) from None
    with client, joblib.parallel_config(_Backend(client=client), n_jobs=-1):
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise InputError(_("The Dask scheduler at {address} has no workers.", address=address)) from None
        # Scattered data dies with its worker. The scheduler keeps what is submitted, and hands it out again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = {key: client.submit(copy.copy, value, pure=False) for key, value in shared.items()}
        yield sent
