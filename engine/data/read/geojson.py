"""GeoJSON. It is not given to GDAL, which would follow a link to a reference system."""

import json
import re
from typing import Any

import numpy as np

from engine.data.columns.table import Dialect, RawTable, check_width
from engine.data.read.encoding import find_encoding
from engine.data.read.features import Features, feature_table
from engine.data.read.gis import require
from engine.errors import InputError
from engine.libraries import pd
from engine.model.layout import WGS84
from engine.text import Note

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_EPSG = re.compile(r"EPSG(?::[\d.]*:|:|/0/)(\d+)$", re.IGNORECASE)


def is_geojson(content: bytes) -> bool:
    return bool(_OPENING.match(content)) and b'"FeatureCollection"' in content


def read_geojson(name: str, content: bytes, encoding: str | None) -> RawTable:
    shapely = require("shapely")
    encoding = encoding or find_encoding(content) or "utf-8"
    try:
        collection = json.loads(content.decode(encoding).removeprefix("\ufeff"))
        features = collection["features"]
        rows = [feature.get("properties") or {} for feature in features]
        check_width(name, len({key for row in rows for key in row}))
        outlines = [json.dumps(own) if (own := feature.get("geometry")) else None for feature in features]
        shapes = shapely.from_geojson(np.array(outlines, dtype=object), on_invalid="ignore")
        layer = Features(pd.DataFrame(rows, dtype=object), shapes, _crs(name, collection.get("crs")))
    except InputError:
        raise
    except UnicodeError:
        raise InputError(Note.of("wrong_encoding", table=name, encoding=encoding)) from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(Note.of("damaged", table=name)) from None
    except LookupError:
        raise InputError(Note.of("unknown_encoding", table=name, encoding=encoding)) from None
    return feature_table(name, layer, Dialect(encoding=encoding))


def _crs(name: str, member: Any) -> str:
    if member is None:
        return WGS84
    if member["type"] != "name":
        raise InputError(Note.of("crs_names_file", table=name))
    title = member["properties"]["name"]
    if code := _EPSG.search(title):
        return f"EPSG:{code[1]}"
    if title.endswith("CRS84"):
        return WGS84
    raise InputError(Note.of("unknown_crs", table=name))
