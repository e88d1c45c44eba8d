"""Messages and progress are in view, however far down the page their control is."""

from playwright.sync_api import expect

import engine
from benchmarks.browsing import settle
from sample_data import SAMPLES


def test_a_failed_recovery_test_is_told_in_view(server, served_folder, visit):
    engine.learn(SAMPLES["asia"].path, bootstrap=5).save(served_folder / "checked")
    page = visit(f"{server}stability?run=checked")
    page.get_by_text("Do I have enough rows?").click()
    expect(page.get_by_role("button", name="Test")).to_be_visible()
    settle(page)
    box = page.get_by_role("combobox", name="Row counts")
    box.hover()  # Scrolling to it would close its list.
    box.click()
    box.press_sequentially("99999999999")
    expect(page.get_by_role("option", name="99999999999")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-recovery_rows")).to_contain_text("99999999999")
    page.keyboard.press("Escape")
    settle(page)
    page.set_viewport_size({"width": 1366, "height": 450})
    page.get_by_role("button", name="Test").evaluate("button => button.scrollIntoView({block: 'end'})")
    page.get_by_role("button", name="Test").click()
    expect(page.locator(".st-key-fold_recovery").get_by_role("alert")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_role("heading", level=1)).not_to_be_in_viewport()
