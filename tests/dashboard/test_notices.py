"""A message is shown beside the control that it is about, and is never lost."""

import pytest

from dashboard.widgets import progress
from engine import InputError


def messages_in(block):
    return [part.proto.body for part in block.get("html") if 'class="bs-message' in part.proto.body]


def fail(space, title):
    def work(followed):
        raise InputError("Too few rows.")

    space.start(title, work, print)
    space.job.wait()


@pytest.fixture
def recovery_page(space, asia_run, open_page):
    space.keep(asia_run)
    app = open_page("stability")
    app.session_state["fold_recovery"] = True
    return app.run()


def test_a_failed_recovery_test_is_told_in_its_own_fold(recovery_page, monkeypatch):
    monkeypatch.setattr(progress, "QUICK_SECONDS", None)  # It fails before the page has been drawn to its end.
    recovery_page.multiselect("recovery_rows").set_value(["1"])
    recovery_page.session_state["fold_recovery"] = True
    recovery_page.button("recover").click().run()
    (fold,) = [fold for fold in recovery_page.expander if fold.label == "Do I have enough rows?"]
    (told,) = messages_in(fold)
    assert "draw between" in told and messages_in(recovery_page) == [told]


def test_a_refused_zip_is_told_beside_its_uploader(open_page):
    app = open_page("learning")
    app.file_uploader[-1].upload("notes.zip", b"not a zip").run()
    (column,) = [column for column in app.columns if column.file_uploader]
    assert "Cannot open notes.zip" in messages_in(column)[0]


def test_a_job_that_fails_after_its_page_was_left_is_told_on_the_page_in_view(recovery_page, space, text_of):
    fail(space, "Running the recovery test")
    assert "Too few rows." in text_of(recovery_page.switch_page("../pages/parameters.py").run())
    assert "Too few rows." not in text_of(recovery_page.run())
