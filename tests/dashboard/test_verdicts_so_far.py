import threading

import engine
from dashboard.session.runs import start_check


def test_verdicts_show_while_the_checks_run_and_are_marked_until_the_end(asia_run, space, open_page, text_of):
    reached, release = threading.Event(), threading.Event()

    def held_check(progress, checkpoints):
        progress.advance = lambda step: progress.so_far and (reached.set(), release.wait())
        return engine.check(run, progress=progress, jobs=1)

    space.keep(asia_run)
    run = space.run
    start_check(space, "Checking", held_check)
    try:
        assert reached.wait(120)
        app = open_page("stability")
    finally:
        release.set()
    assert "Not final, after 10 resamples" in text_of(app)
    assert len(app.dataframe[0].value) == len(run.edges)
    space.finish_job()
    assert "Not final" not in text_of(app.run())
    assert len(space.run.verdicts) == len(run.edges)
