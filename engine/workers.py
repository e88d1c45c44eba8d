"""Running tasks through joblib, on threads or on a Dask cluster, with progress and checkpoints."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypedDict, TypeVar

import numpy as np
from pydantic import TypeAdapter

from engine.arguments import expect, whole_number
from engine.errors import Cancelled, InputError
from engine.files import write_whole
from engine.libraries import joblib, threadpoolctl
from engine.model.encoded import Encoded
from engine.progress import Part, Progress
from engine.text import _, in_language, language

Key = TypeVar("Key")
Result = TypeVar("Result")


class WorkerOptions(TypedDict, total=False):
    """The keywords that every long call takes. See `Workers`."""

    jobs: int | None
    progress: Progress | None
    checkpoints: str | Path | None
    cluster: str | None


def digest(table: Encoded) -> str:
    """A hash of a table's variables and rows."""
    hashed = hashlib.sha256(repr(table.variables).encode())
    hashed.update(np.ascontiguousarray(table.codes).data)
    if table.weights:
        hashed.update(table.weights.kind.encode() + table.weights.values.tobytes())
    return hashed.hexdigest()


class Task(NamedTuple):
    """Run as `function(data, *arguments, progress)`. `data` is the large part, which many tasks share."""

    step: str  # What progress is reported under.
    key: str  # With `step`, it names the result's checkpoint.
    function: Callable[..., Any]
    data: Any
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Workers:
    """Where tasks run. None of it changes a result.

    `checkpoints` is a folder that belongs to one set of data and settings.
    """

    jobs: int | None = None
    progress: Progress = field(default_factory=Progress)
    checkpoints: Path | None = None
    cluster: str | None = None

    @classmethod
    def of(cls, options: WorkerOptions, identity: Callable[[], str]) -> Self:
        """Checkpoints go in a subfolder named by `identity`, so that other data or settings never meet them."""
        if unknown := options.keys() - WorkerOptions.__annotations__.keys():
            raise InputError(_("This function has no keyword called {name}.", name=min(unknown)))
        jobs, progress, root = options.get("jobs"), options.get("progress") or Progress(), options.get("checkpoints")
        expect(progress, Progress, _("an engine.Progress as progress"))
        folder = Path(root, identity()) if root else None
        return cls(None if jobs is None else whole_number("jobs", jobs, 1), progress, folder, options.get("cluster"))

    def run(self, tasks: Sequence[Task], result_type: type[Result]) -> list[Result]:
        """Each task's result, in order. Those with a checkpoint are not run again."""
        return list(self.run_groups({"": tasks}, result_type)[""])

    def run_groups(
        self,
        groups: Mapping[Key, Sequence[Task]],
        result_type: type[Result],
        enough: Callable[[Key, Sequence[Result]], bool] = lambda key, results: False,
    ) -> dict[Key, tuple[Result, ...]]:
        """Run the tasks of all groups together, and hand each group its own results.

        `enough` is shown a group's first result, then its first two, and so on, in whatever order they were finished.
        Once it says yes, the group's other tasks are dropped. So where a group ends does not depend on the workers.
        """
        for step, count in Counter(task.step for tasks in groups.values() for task in tasks).items():
            self.progress.plan(step, count)
        store = _Checkpoints(self.checkpoints, result_type) if self.checkpoints else None
        running = {key: _Group(tasks, partial(enough, key), self.progress) for key, tasks in groups.items()}
        turns = [(group, index) for group in running.values() for index in range(len(group.tasks))]
        turns.sort(key=lambda turn: turn[1])
        for group, index in turns:
            if store and group.wants(index) and (found := store.read(group.tasks[index])) is not None:
                group.take(index, found)
        for group, index, result in self._execute([(group, index) for group, index in turns if group.wants(index)]):
            if store:
                store.write(group.tasks[index], result)
            group.take(index, result)
        return {key: tuple(group.results) for key, group in running.items()}

    def _execute(self, turns: list[tuple["_Group[Result]", int]]) -> Iterator[tuple["_Group[Result]", int, Result]]:
        code = language()

        def calls(sent: dict[int, Any]) -> Iterator[Any]:
            for turn, (group, index) in enumerate(turns):
                self.progress.check()  # Tasks on a cluster cannot see a cancel.
                if group.wants(index):
                    task = group.tasks[index]
                    data = sent.get(id(task.data), task.data)
                    yield joblib.delayed(_call)(turn, task._replace(data=None), data, group.progress, code)

        with self._backend([group.tasks[index] for group, index in turns]) as sent:
            # A lone task runs in this thread, and may use the others.
            jobs = None if sent else max(1, min(len(turns), joblib.effective_n_jobs(None)))
            parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
            try:
                with _blas_within(jobs):
                    for turn, result in parallel(calls(sent)):
                        group, index = turns[turn]
                        if result is None:
                            self.progress.check()
                        if group.wants(index):
                            yield group, index, result
            except KeyboardInterrupt:
                self.progress.cancel()  # Otherwise the threads would work on.
                raise

    @contextmanager
    def _backend(self, tasks: list[Task]) -> Iterator[dict[int, Any]]:
        """Set up joblib. Yields stand-ins, by `id`, for data that has been sent ahead."""
        if self.cluster is None or not tasks:
            with joblib.parallel_config("threading", n_jobs=self.jobs or _cores()):
                yield {}
            return
        try:
            from engine.cluster import on_cluster
        except ImportError:
            raise InputError(_("A cluster needs Dask. Install Bayescape with its `cluster` extra.")) from None
        with on_cluster(self.cluster, {id(task.data): task.data for task in tasks}) as sent:
            yield sent


@cache
def _cores() -> int:
    """joblib reads several of the system's files to count them."""
    return int(joblib.cpu_count())


def _blas_within(jobs: int | None) -> AbstractContextManager[object]:
    """BLAS would start a thread for each core within each of ours, and they would wait for each other."""
    if jobs is None or jobs == 1:
        return nullcontext()
    limited: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limited


@cache
def _thread_pools() -> Any:
    return threadpoolctl.ThreadpoolController()


class _Group(Generic[Result]):
    """Tasks whose results count in order, and only until there are enough."""

    def __init__(self, tasks: Sequence[Task], enough: Callable[[Sequence[Result]], bool], whole: Progress) -> None:
        self.tasks, self.progress = tasks, Part(whole)
        self.results: list[Result] = []
        self._enough, self._whole = enough, whole
        self._wanted = set(range(len(tasks)))
        self._early: dict[int, Result] = {}

    def wants(self, index: int) -> bool:
        return index in self._wanted

    def take(self, index: int, result: Result) -> None:
        self._wanted.remove(index)
        self._early[index] = result
        self._whole.advance(self.tasks[index].step)
        while len(self.results) in self._early:
            self.results.append(self._early.pop(len(self.results)))
            if self._enough(self.results):
                self._drop_the_rest()

    def _drop_the_rest(self) -> None:
        for index in self._wanted:
            self._whole.skip(self.tasks[index].step)
        self._wanted.clear()
        self._early.clear()
        self.progress.cancel()


def _call(turn: int, task: Task, data: Any, progress: Progress, code: str) -> tuple[int, Any]:
    """The result is None if the task was dropped, or all the work cancelled."""
    try:
        progress.check()
        with in_language(code):
            return turn, task.function(data, *task.arguments, progress)
    except Cancelled:
        return turn, None


class _Checkpoints:
    """One JSON file for each finished task. They only save time, so one that fails is simply done without."""

    def __init__(self, folder: Path, result_type: type[Any]) -> None:
        self._folder, self._adapter = folder, TypeAdapter(result_type)

    def _path(self, task: Task) -> Path:
        return self._folder / f"{hashlib.sha256(repr((task.step, task.key)).encode()).hexdigest()[:24]}.json"

    def read(self, task: Task) -> Any:
        try:
            return self._adapter.validate_json(self._path(task).read_bytes())
        except (OSError, ValueError):
            return None

    def write(self, task: Task, result: Any) -> None:
        with suppress(OSError, InputError):
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(self._path(task), self._adapter.dump_json(result))
