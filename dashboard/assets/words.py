"""Every text that the graph's script shows. The script fills in the fields that are left in braces."""

from engine.text import _


def graph_words() -> dict[str, str]:
    return {
        "find": _("Find a variable"),
        "notFound": _("No variable has that name."),
        "zoomOut": _("Zoom out"),
        "zoomIn": _("Zoom in"),
        "zoomHint": _("Ctrl + scroll to zoom"),
        "pinchHint": _("Pinch to zoom"),
        "more": _("More options"),
        "shortNames": _("Give short names…"),
        "trail": _("path to the target"),
        "trailBeyond": _("path to the target, partly out of view"),
        "trails": _("Its strongest paths to the target:"),
        "noTrail": _("no open path from {name}", name="{name}"),
        "rises": _("{child} rises with {parent}.", child="{child}", parent="{parent}"),
        "falls": _("{child} falls as {parent} rises.", child="{child}", parent="{parent}"),
        "fit": _("Fit"),
        "fitTitle": _("Fit the graph to its frame"),
        "fullScreen": _("Full screen"),
        "observed": _("observed"),
        "forced": _("set by intervention"),
        "conflicting": _("impossible together"),
        "set": _("set"),
        "target": _("target"),
        "before": _("before"),
        "unsettled": _("The data do not settle the direction."),
        "beyond": _("More links: {count}. Click to look around this variable.", count="{count}"),
        "belief": _("{now}, against {before} before", now="{now}", before="{before}"),
        "shown": _("{shown} of {total} shown", shown="{shown}", total="{total}"),
        "summary": _(
            "A graph. Variables: {nodes}. Links: {edges}. Arrow keys pan; plus and minus zoom.",
            nodes="{nodes}",
            edges="{edges}",
        ),
        "moreStates": _("{count} more…", count="{count}"),
    }
