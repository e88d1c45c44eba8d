"""Everything that one browser tab has loaded, chosen and learned. Only that tab's own pages change it."""

import copy
import secrets
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from cachetools import LRUCache

from dashboard.server.hosting import Files, Site
from dashboard.session.jobs import Job
from dashboard.session.keeping import Imported, Kept, keep_network, keep_run
from engine import InputError, Progress
from engine.settings import Settings
from engine.text import _, language

if TYPE_CHECKING:
    from engine.data import Source, Study
    from engine.inference import Scenario, Stakes
    from engine.runs import Presentation, Run

Result = TypeVar("Result")
Tone = Literal["info", "success", "warning", "error"]

REMEMBERED = 40
_memo_lock = threading.Lock()  # A page that was interrupted may still be running beside the next.


class Loaded(NamedTuple):
    source: "Source | Study | None"  # A study, where the data came out of a saved run.
    study: "Study | None"
    settings: Settings  # With the rules on any columns that are switched off.


class Refused(NamedTuple):
    """Something typed that could not be used."""

    label: str
    column: str | None
    entry: object
    cause: str


class Workspace:
    def __init__(self, site: Site, visitor: str) -> None:
        self.visitor, self.tab = visitor, secrets.token_hex(3)
        self._files = Files.of(site.folder, visitor if site.shared else None) if site.folder else None
        self.source, self.study, self.settings = Loaded(None, None, Settings.of())
        self.set_aside: Loaded | None = None  # What was loaded before other data or a saved run took its place.
        self.refused: dict[object, Refused] = {}  # By control. Learning waits until there is none.
        self.run: Run | None = site.viewed
        self.run_folder: Path | None = None  # Where `run` is saved.
        self.basis = self.loaded  # What `run` was learned from.
        self.imported: Imported | None = None  # A network file, which the Inference page shows in place of `run`.
        self.question: Scenario | None = None
        self.language: str | None = None  # If the visitor chose one.
        self.job: Job[Any] | None = None
        self._show_result: Callable[[Workspace, Any], object] = Workspace.show
        self.notices: list[tuple[str, Tone]] = []  # Shown once, on the next page drawn.
        self.replies: dict[str, tuple[str, Tone]] = {}  # The same, by the control or job that each belongs beside.
        self.choices: dict[str, Any] = {}  # Small things that pages want back. Replace a value; never change it.
        self._read_at = 0  # When the run's folder had last changed, as its checks and scenarios were read.
        self._memo: LRUCache[str, tuple[object, Any]] = LRUCache(REMEMBERED)

    def fork(self) -> "Workspace":
        """The workspace of a tab that starts where this one is, and then goes its own way."""
        other = copy.copy(self)
        other.tab, other.notices, other.choices = secrets.token_hex(3), [], dict(self.choices)
        other._memo, other.refused, other.replies = LRUCache(REMEMBERED), dict(self.refused), {}
        return other

    @property
    def read_only(self) -> bool:
        """True under `bayescape view`: offer no files, uploads, rows or jobs."""
        return self._files is None

    @property
    def files(self) -> Files:
        if self._files is None:
            raise InputError(_("This dashboard is read-only."))
        return self._files

    def tell(self, text: str, tone: Tone, place: str = "") -> None:
        """Show a message once: beside the control or job named `place`, or else above the page."""
        if place:
            self.replies[place] = (text, tone)
        else:
            self.notices.append((text, tone))

    def remember(self, name: str, key: object, compute: Callable[[], Result]) -> Result:
        """`compute()`, kept under `name` until `key` or the language changes, so that reruns repeat no work."""
        key = (key, language())
        with _memo_lock:
            held = self._memo.get(name)
        if held is None or held[0] != key:
            held = (key, compute())
            with _memo_lock:
                self._memo[name] = held
        result: Result = held[1]
        return result

    # Data and settings

    @property
    def loaded(self) -> Loaded:
        return Loaded(self.source, self.study, self.settings)

    @property
    def in_force(self) -> Settings:
        """The settings that learning would use. Rules on a column that is switched off wait for its return."""
        return self.settings.about(self.study.variables) if self.study else self.settings

    @property
    def stale(self) -> bool:
        """Whether the data or settings differ from those that the run was learned from."""
        changed = self.source is not self.basis.source or self.settings != self.basis.settings
        return self.run is not None and self.study is not None and changed

    def load(self, source: Any, settings: Settings | None = None) -> None:
        """Make a study of `source`. Bad input raises and changes nothing."""
        from engine.data import Source, Study, load_study, read_source
        from engine.data.scales.kept import as_read

        settings = as_read(settings or self.settings, source)
        if not isinstance(source, Source | Study):
            source = read_source(source, settings)
        self.source, self.study, self.settings = source, load_study(source, settings), settings

    def swap_in(self, loaded: Loaded) -> None:
        """Work with other data. Those at hand are set aside, unless they came out of a saved run unchanged."""
        if self.study and (self.source is not self.study or self.stale):
            self.set_aside = self.loaded
        if self.set_aside is loaded:
            self.set_aside = None
        self.source, self.study, self.settings = loaded
        self.choices.pop("unsettled", None)
        self.refused.clear()

    def confined(self, settings: Settings) -> Settings:
        """`settings` with the path in them checked and made absolute. Use it before any engine call that reads it."""
        from engine.data.scales.kept import holds_borrowed_states

        if settings.cuts_from is None or holds_borrowed_states(self.study, settings):
            return settings
        return settings.but(cuts_from=str(self.files.confine(settings.cuts_from)))

    # Jobs

    @property
    def busy(self) -> bool:
        return self.job is not None and self.job.status == "running"

    def start(
        self, title: str, work: Callable[[Progress], Result], show: Callable[["Workspace", Result], object]
    ) -> None:
        """Run `work` in the background. A reload forks the workspace, so `show` is told which one takes the result."""
        self.finish_job(0)
        if self.job:
            raise InputError(_("Another job is still running: {job}. Wait for it, or cancel it.", job=self.job.title))
        self.job, self._show_result = Job(title, work), show

    def finish_job(self, patience: float | None = None) -> None:
        """Take the job's result, if it ends within `patience` seconds."""
        job = self.job
        if job is None or not job.wait(patience):
            return
        self.job = None
        if job.status == "done":
            self._show_result(self, job.result)
        elif job.status == "failed":
            self.tell(_("This job stopped: {job}. {cause}", job=job.title, cause=job.error), "error", job.title)
        else:
            self.tell(_("This job was cancelled: {job}. Earlier results are kept.", job=job.title), "info", job.title)

    # What is shown

    def show(self, kept: Kept) -> None:
        if self.run is None or self.run.id != kept.run.id:
            self._leave(same_subject=self.imported is None and bool(self.run and self.run.name == kept.run.name))
            self.imported = None
        self.run, self.run_folder, self._read_at = kept.run, kept.folder, 0
        self.notices += [(warning, "warning") for warning in kept.warnings]

    def open(self, path: str | Path) -> None:
        """Show a saved run. The path is relative to the served folder."""
        from engine.storage import open_run

        folder = self.files.confine(path)
        run = open_run(folder)
        self.restore(Kept(run, folder) if folder.is_dir() else keep_run(self.files, run))
        self.notices += [(warning, "warning") for warning in run.warnings]

    def keep(self, run: "Run") -> None:
        """Save a run that was made elsewhere, and show it."""
        self.restore(keep_run(self.files, run))
        self.notices += [(warning, "warning") for warning in run.warnings]

    def restore(self, kept: Kept) -> None:
        """Show a run with the data, settings and rules that it was learned from."""
        study = None
        try:
            study = kept.run.study
        except InputError as error:  # Its answers need no values.
            self.notices.append((str(error), "warning"))
        self.close_import()
        self.swap_in(Loaded(study, study, kept.run.requested))
        self.show(kept)
        self.basis = self.loaded

    def import_network(self, name: str, content: bytes) -> None:
        self.imported = keep_network(self.files, name, content)
        self._leave(same_subject=False)

    def close_import(self) -> None:
        if self.imported:
            self.imported = None
            self._leave(same_subject=False)

    def _leave(self, same_subject: bool) -> None:
        """Forget what was about the network shown until now. The question goes on to another of the same data."""
        with _memo_lock:
            self._memo.clear()
        self.choices.pop("deleted", None)
        self.choices.pop("costs", None)
        if not same_subject:
            self.question = None
            self.choices.pop("lead", None)

    # Scenarios

    @property
    def scenarios(self) -> "dict[str, Scenario]":
        shown = self.imported or self.run
        return dict(shown.scenarios) if shown else {}

    @property
    def scenario_folder(self) -> Path | None:
        if self.imported:
            return self.imported.file.parent if self.imported.file else None
        return self.run_folder

    def edit_scenarios(self, change: Callable[["dict[str, Scenario]"], object]) -> None:
        """`change` edits the scenarios as they are saved at this moment, by whichever tab or command."""
        from engine.storage import edit_scenarios
        from engine.storage.work import with_questions

        scenarios = self.scenarios
        if folder := self.scenario_folder:
            run = None if self.imported else self.run
            scenarios = edit_scenarios(folder, change, run.id if run else None, run)
        else:
            change(scenarios)
        if self.imported:
            self.imported = self.imported._replace(scenarios=scenarios)
        elif self.run:
            self.run = with_questions(self.run, scenarios, self.run.stakes)  # Other tabs may hold the same run.

    @property
    def stakes(self) -> "Stakes":
        from engine.inference import Stakes

        shown = self.imported or self.run
        return (shown and shown.stakes) or Stakes()

    def set_stakes(self, stakes: "Stakes") -> None:
        """Save what differs from this tab's stakes, and keep what other tabs have changed."""
        from engine.storage import edit_stakes
        from engine.storage.merging import merged_stakes
        from engine.storage.work import read_stakes, with_questions

        if folder := self.scenario_folder:
            ours, base, unsaved = stakes, self.stakes, read_stakes(folder) is None
            run = None if self.imported else self.run

            def merge(saved: "Stakes") -> "Stakes":
                return ours if unsaved else merged_stakes(ours, saved, base)

            stakes = edit_stakes(folder, merge, run.id if run else None, run)
        if self.imported:
            self.imported = self.imported._replace(stakes=stakes)
        elif self.run:
            self.run = with_questions(self.run, self.run.scenarios, stakes)

    @property
    def presentation(self) -> "Presentation":
        from engine.runs import Presentation

        shown = self.imported or self.run
        return (shown and shown.presentation) or Presentation()

    def present(self, **changes: Any) -> None:
        """Change some fields of the presentation."""
        self.edit_presentation(lambda saved: saved.but(**changes))

    def edit_presentation(self, change: Callable[["Presentation"], "Presentation"]) -> None:
        """`change` is given the presentation as it is saved at this moment, by whichever tab."""
        from engine.storage import edit_presentation
        from engine.storage.work import with_presentation

        if folder := self.scenario_folder:
            presentation = edit_presentation(folder, change, self.run.id if self.run and not self.imported else None)
        else:
            presentation = change(self.presentation)
        if self.imported:
            self.imported = self.imported._replace(presentation=presentation)
        elif self.run:
            self.run = with_presentation(self.run, presentation)

    def read_saved_work(self) -> None:
        """Take in the checks and scenarios that other tabs and commands have saved since the last page."""
        folder, run = self.scenario_folder, self.run
        if folder is None:
            return
        from engine.storage.deleting import is_deleted
        from engine.storage.reading import stored_id
        from engine.storage.work import read_presentation, read_scenarios, read_stakes, read_work, with_presentation

        if self.imported:
            stakes = read_stakes(folder) or self.imported.stakes
            self.imported = self.imported._replace(
                scenarios=read_scenarios(folder), stakes=stakes, presentation=read_presentation(folder)
            )
        elif run and is_deleted(folder):
            self.run_folder = None
            self.tell(_("The saved copy of this run was deleted. To keep it, save it under Past runs."), "warning")
        elif run and folder.is_dir() and self._read_at != (changed := folder.stat().st_mtime_ns):
            work, self._read_at = read_work(folder), changed  # Each write renames a file into the folder.
            news = (work.checks, work.scenarios, work.stakes) != (run.checks, run.scenarios, run.stakes)
            reworded = work.presentation != run.presentation
            if (news or reworded) and not work.damaged and stored_id(folder) == run.id:
                if news:
                    run = replace(run, checks=work.checks, scenarios=work.scenarios, stakes=work.stakes)
                self.run = with_presentation(run, work.presentation)
