"""Streamlit's own words, by where they stand in the page. `language.js` puts their translations there."""

from engine.text import N_context
from engine.text.catalogue import CONTEXT_END, translate

_TEXTS = {
    "[data-live-announcer]": (
        N_context("streamlit", "{value} option available."),
        N_context("streamlit", "{value} options available."),
    ),
    '[data-testid="stSkipToContent"]': (N_context("streamlit", "Skip to main content"),),
    '[data-testid="stFileUploaderDropzone"]': (
        N_context("streamlit", "Upload"),
        N_context("streamlit", "Upload directories"),
        N_context("streamlit", "{value} per file"),
        N_context("streamlit", "Drag and drop a file here"),
        N_context("streamlit", "Drag and drop files here"),
        N_context("streamlit", "Drag and drop directories here"),
        N_context("streamlit", "{value} files are not allowed."),
        N_context("streamlit", "File must be {value} or smaller."),
    ),
    '[data-testid="InputInstructions"]': (
        N_context("streamlit", "Press Enter to apply"),
        N_context("streamlit", "Press Enter to submit form"),
        N_context("streamlit", "Press {value} to apply"),
        N_context("streamlit", "Press {value} to submit form"),
    ),
    '[role=listbox][data-empty], [role=option][data-key^="__"]': (  # The other options are users' text.
        N_context("streamlit", "No results"),
        N_context("streamlit", "Select all"),
        N_context("streamlit", "Select {value} matches"),
        N_context("streamlit", "Add: {value}"),
    ),
    '[data-testid="stMainMenuPopover"]': (
        N_context("streamlit", "System"),
        N_context("streamlit", "Light"),
        N_context("streamlit", "Dark"),
        N_context("streamlit", "Print"),
        N_context("streamlit", "Record screen"),
        N_context("streamlit", "Cancel recording"),
        N_context("streamlit", "Stop recording"),
        N_context("streamlit", "Made with Streamlit v"),
    ),
    '[data-testid="stStatusWidget"], [data-testid="stConnectionStatus"]': (
        N_context("streamlit", "Stop"),
        N_context("streamlit", "Connecting"),
        N_context("streamlit", "Error"),
    ),
    '[data-testid="stDialog"]': (
        N_context("streamlit", "Connection error"),
        N_context("streamlit", "Page not found"),
        N_context("streamlit", "The page that you have requested does not seem to exist. Running the app's main page."),
        N_context(
            "streamlit",
            "Is Streamlit still running? If you accidentally stopped Streamlit, just restart it in your terminal:",
        ),
        N_context("streamlit", "Streamlit server is not responding. Are you connected to the internet?"),
    ),
    '[data-testid="stTopNavSection"]': (N_context("streamlit", "{value} more"),),
    '[role="tooltip"]': (
        N_context("streamlit", "Show/hide columns"),
        N_context("streamlit", "Search"),
        N_context("streamlit", "Fullscreen"),
        N_context("streamlit", "Close fullscreen"),
        N_context("streamlit", "Add row"),
        N_context("streamlit", "Delete row(s)"),
        N_context("streamlit", "Clear selection"),
        N_context("streamlit", "Copy to clipboard"),
        N_context("streamlit", "Connecting to Streamlit server"),
    ),
    '[data-testid="stDataFrameColumnMenu"] [role="menuitem"], [data-testid="stDataFrameColumnFormattingMenu"]': (
        N_context("streamlit", "Sort ascending"),
        N_context("streamlit", "Sort descending"),
        N_context("streamlit", "Statistics"),
        N_context("streamlit", "Format"),
        N_context("streamlit", "Autosize"),
        N_context("streamlit", "Pin column"),
        N_context("streamlit", "Unpin column"),
        N_context("streamlit", "Hide column"),
        N_context("streamlit", "Automatic"),
        N_context("streamlit", "Localized"),
        N_context("streamlit", "Plain"),
        N_context("streamlit", "Compact"),
        N_context("streamlit", "Dollar"),
        N_context("streamlit", "Euro"),
        N_context("streamlit", "Yen"),
        N_context("streamlit", "Percent"),
        N_context("streamlit", "Scientific"),
        N_context("streamlit", "Accounting"),
    ),
    '[data-testid="stDataFrameStatisticsMetrics"] dt': (
        N_context("streamlit", "Values"),
        N_context("streamlit", "Empty"),
        N_context("streamlit", "Distinct"),
        N_context("streamlit", "Sum"),
        N_context("streamlit", "Average"),
        N_context("streamlit", "Median"),
        N_context("streamlit", "25th percentile"),
        N_context("streamlit", "75th percentile"),
        N_context("streamlit", "Minimum"),
        N_context("streamlit", "Maximum"),
        N_context("streamlit", "Standard deviation"),
        N_context("streamlit", "Minimum length"),
        N_context("streamlit", "Maximum length"),
        N_context("streamlit", "Average length"),
    ),
    '[data-testid="stDataFrameColumnVisibilityMenu"], .gdg-search-status': (
        N_context("streamlit", "Select all"),
        N_context("streamlit", "Type to search"),
        N_context("streamlit", "{value} result"),
        N_context("streamlit", "{value} results"),
    ),
}
_CONTROLS = "button, input, nav, section, img, [role=toolbar], [role=group], [role=menu], [role=progressbar]"
_ATTRIBUTES = (
    N_context("streamlit", "Choose an option"),
    N_context("streamlit", "Choose options"),
    N_context("streamlit", "Choose or add an option"),
    N_context("streamlit", "Choose or add options"),
    N_context("streamlit", "Add options"),
    N_context("streamlit", "Add an option"),
    N_context("streamlit", "No options to select"),
    N_context("streamlit", "Main menu"),
    N_context("streamlit", "App pages"),
    N_context("streamlit", "Logo"),
    N_context("streamlit", "Theme"),
    N_context("streamlit", "Dismiss"),
    N_context("streamlit", "Dataframe column menu"),
    N_context("streamlit", "Copy version to clipboard"),
    N_context("streamlit", "progress"),
    N_context("streamlit", "file upload"),
    N_context("streamlit", "Selected values"),
    N_context("streamlit", "Open"),
    N_context("streamlit", "Close"),
    N_context("streamlit", "Clear all"),
    N_context("streamlit", "Clear value"),
    N_context("streamlit", "Increment"),
    N_context("streamlit", "Decrement"),
    N_context("streamlit", "Add files"),
    N_context("streamlit", "Show/hide columns"),
    N_context("streamlit", "Search"),
    N_context("streamlit", "Fullscreen"),
    N_context("streamlit", "Close fullscreen"),
    N_context("streamlit", "Copy to clipboard"),
    N_context("streamlit", "Scroll tabs left"),
    N_context("streamlit", "Scroll tabs right"),
    N_context("streamlit", "Sidebar"),
    N_context("streamlit", "Expand sidebar"),
    N_context("streamlit", "Collapse sidebar"),
    N_context("streamlit", "Navigate to home page"),
    N_context("streamlit", "Help for {value}"),
    N_context("streamlit", "Remove {value}"),
)


def streamlit_words() -> list[dict[str, object]]:
    """For each place: its selector, whether its texts or just its attributes are Streamlit's, and the words."""
    return [
        {"selector": selector, "texts": selector in _TEXTS, "words": dict(map(_in_both, templates))}
        for selector, templates in (*_TEXTS.items(), (_CONTROLS, _ATTRIBUTES))
    ]


def _in_both(template: str) -> tuple[str, str]:
    return template.rpartition(CONTEXT_END)[2], translate(template)
