import json


def charts_on(app):
    """The JSON of each Plotly figure on a page under AppTest."""
    sent = [json.loads(part.proto.json) for part in app.get("bidi_component") if part.proto.component_name == "chart"]
    return [data["figure"] for data in sent]
