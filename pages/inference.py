"""What-if questions."""

from dashboard.widgets.frame import need_run

need_run()
