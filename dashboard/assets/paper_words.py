"""Every text of the download menu in `paper.js`. The script fills in the fields that are left in braces."""

from engine.text import _


def paper_words() -> dict[str, str]:
    return {
        "download": _("Download this figure"),
        "page": _("Page width, {width} mm", width="{width}"),
        "column": _("One column, {width} mm", width="{width}"),
        "png": _("PNG image, 300 dpi"),
        "svg": _("SVG image"),
        "csv": _("Its numbers as CSV"),
        "failed": _("The file could not be made. Try the other width or another format."),
    }
