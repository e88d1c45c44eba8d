"""Where runs meet files: learning from a source, and runs that save themselves."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from engine import storage
from engine.arguments import expect
from engine.data import Readable, Source, Study, load_study
from engine.data.read.sources import read_source
from engine.data.scales.kept import as_read, holds_borrowed_states
from engine.data.scales.study import draft_study
from engine.errors import InputError
from engine.formats import read_network
from engine.inference import Network
from engine.knowledge.importing import fitting_settings
from engine.progress import Progress
from engine.runs import Run, learn_study
from engine.runs.editing import idle_opinions
from engine.runs.recipe import States
from engine.settings import Settings
from engine.storage.format import MANIFEST
from engine.storage.work import Work
from engine.text import _
from engine.workers import WorkerOptions

MOST_WARNINGS = 3


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SavableRun(Run):
    # For each folder, the checks and scenarios as this run last read or wrote them there. That tells a scenario
    # which it has deleted from one that someone else has added.
    _seen: dict[Path, Work] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(**{own.name: getattr(run, own.name) for own in fields(Run)})

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "_seen", dict(self._seen))

    def save(self, folder: str | Path, overwrite: bool = False) -> None:
        """Write the run to a new folder, whole or not at all.

        Args:
            folder: A new or empty folder.
            overwrite: Allow replacing a saved run. Its scenarios are kept, and if it is this run, its checks too.

        Example:
            run.without_rows().save("to_pass_on")
        """
        place = Path(folder).resolve()
        storage.save_run(self, Path(folder), overwrite, self._seen.get(place))
        self._remember(place)

    def to_zip(self) -> bytes:
        """The run's folder as a zip file, which `open_run` reads."""
        return storage.zip_run(self)

    def _remember(self, place: Path) -> None:
        self._seen[place] = Work.of(self)


def learn(
    source: Readable | Source | Study,
    settings: Settings | None = None,
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    checkpoints: str | Path | None = None,
    cluster: str | None = None,
    graph_cases: float | None = None,
    **changes: Any,
) -> SavableRun:
    """Learn one network for each scale.

    Args:
        source: A path, a DataFrame, {scale: DataFrame}, or the `study` of another run.
        settings: Settings to start from.
        jobs: The number of threads; all cores by default.
        progress: Lets another thread follow the work, or cancel it.
        checkpoints: A folder from which a stopped run resumes.
        cluster: The address of a Dask scheduler.
        graph_cases: Where `graph` is a network, the cases that each line of its tables is worth as an opinion.
        changes: Any field of `Settings`. `graph` may also be a run, a network, or the path of either.

    Example:
        run = engine.learn("sample_data/asia.csv", max_parents=3)
    """
    options = WorkerOptions(jobs=jobs, progress=progress, checkpoints=checkpoints, cluster=cluster)
    expect(settings, (Settings, type(None)), _("settings as keywords, such as bins=4"))
    network = _take_network(changes)
    if graph_cases is not None and network is None:
        raise InputError(_("graph_cases weighs the tables of a network, so graph must be one, or its file."))
    requested = Settings.of(**{**vars(settings), **changes}) if settings else Settings.of(**changes)
    if isinstance(source, str | Path) and _is_saved_run(source):  # Its result tables would pass for scales.
        raise InputError(
            _("{name} is a saved run, not data. Learn from the table or folder that it was made from.", name=source)
        )
    requested = as_read(requested, source)
    if network is not None:
        source, requested = for_network(network, source, requested, graph_cases)
    study = load_study(source, requested)
    run = SavableRun.of(learn_study(study, requested, borrowed_states(requested, study), options))
    for opinion, why in idle_opinions(run)[:MOST_WARNINGS]:
        warnings.warn(_("The opinion on {line} is kept, but not used. {why}", line=opinion.line, why=why), stacklevel=2)
    return run


def _take_network(changes: dict[str, Any]) -> Network | None:
    """A `graph` that is a network leaves the changes. One that is a run becomes its first scale's edges."""
    graph = changes.get("graph")
    if isinstance(graph, str | Path):
        path = Path(graph)
        graph = storage.open_run(path) if path.is_dir() or path.suffix.lower() in ("", ".zip") else read_network(path)
    if isinstance(graph, Run):
        network = graph.network()
        unmeasured = {own.name: own.states for own in network.variables if not own.measured}
        in_doubt = [(network.names[a], network.names[b]) for a, b in network.directions.unsettled]
        changes.update({"in_doubt": in_doubt, **changes, "graph": network.edges})
        changes["states"] = unmeasured | changes.get("states", {})
    if not isinstance(graph, Network):
        return None
    del changes["graph"]
    return graph


def for_network(
    network: Network, source: Readable | Source | Study, settings: Settings, cases: float | None
) -> tuple[Source | Study, Settings]:
    """The source, read once, and the settings that fit the network to it."""
    if isinstance(source, Study):
        return source, fitting_settings(network, source, settings, cases)
    read = source if isinstance(source, Source) else read_source(source, settings)
    fitting = fitting_settings(network, draft_study(read, settings), settings, cases)
    names = {settings.column_names.get(old, old): new for old, new in fitting.column_names.items()}
    return replace(read, tables={scale: own.renamed(names) for scale, own in read.tables.items()}), fitting


def open_run(path: str | Path, content: bytes | None = None) -> SavableRun:
    """Open a saved run. A damaged file of checks or scenarios is left out, with a warning that names it.

    Args:
        path: The run's folder, or a zip file of it.
        content: The bytes of a zip file, which `path` then only names.

    Example:
        print(engine.open_run("credit_run").overview)
    """
    run = SavableRun.of(storage.open_run(Path(path), content))
    run._remember(Path(path).resolve())
    for warning in run.warnings:
        warnings.warn(warning, stacklevel=2)
    return run


def borrowed_states(settings: Settings, study: Study | None) -> States:
    """The states of the run that `cuts_from` names, if it names one."""
    if settings.cuts_from is None:
        return {}
    if study and holds_borrowed_states(study, settings):
        return study.borrowed
    earlier = storage.open_run(Path(settings.cuts_from))
    return {scale: earlier.network(scale).variables for scale in earlier.scales}


def _is_saved_run(folder: str | Path) -> bool:
    with suppress(OSError):  # The reader words what is wrong with the path.
        return Path(folder, MANIFEST).is_file() and any(Path(folder).glob("scale_1*/*.parquet"))
    return False
