"""Which questions the Stability page shows, and that its explanation agrees with them."""

import engine


def test_the_explanation_quotes_the_recovery_trial_that_is_shown(asia_run, space, open_page, text_of):
    space.keep(engine.recover(asia_run, [300, 10_000, 20_000], name="this run"))
    app = open_page("stability")
    for rows in ("10,000", "300"):
        app.session_state["explain_stability"] = app.session_state["fold_recovery"] = True
        text = text_of(app.run())
        assert text.count(f"From {rows} rows drawn") == text.count("rows drawn from") == 2
        app.selectbox("recovery_trial").select("300 rows")


def test_a_newcomer_sees_only_the_usual_questions(asia_run, space, open_page):
    space.keep(asia_run)
    app = open_page("stability")
    assert not [fold for fold in app.expander if "scale" in fold.label or "K2" in fold.label]
    assert [fold for fold in app.toggle("more_questions").set_value(True).run().expander if "K2" in fold.label]
