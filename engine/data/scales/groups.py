"""Groups as numbers. A run keeps no group's name, only a checksum by which new cases find their groups."""

import hashlib

import numpy as np

from engine.data.columns.column import Column, Floats, Numbers, fold

CHECKSUM_BYTES = 6  # A float holds so many exactly.


def group_numbers(column: Column) -> Floats:
    """Each row's group, numbered in the order of the labels."""
    if isinstance(column, Numbers):
        return np.where(column.blank, np.nan, np.searchsorted(column.tally[0], column.values))
    ranks = np.argsort(np.argsort(np.array(column.labels, dtype=object)))
    return np.append(ranks, np.nan)[column.codes]


def group_key(column: Column) -> str:
    """Made of all the labels, so that one name has other checksums in the runs of other tables."""
    return hashlib.blake2b(repr(sorted(column.as_categories().labels)).encode(), digest_size=16).hexdigest()


def group_checksums(column: Column, key: str) -> Floats:
    """For each row. Case and leading zeros make no difference, since another file may be read without them."""
    named = column.as_categories()
    spellings = (f"{key} {fold(label).lstrip('0')}".encode() for label in named.labels)
    checksums = [int.from_bytes(hashlib.blake2b(own, digest_size=CHECKSUM_BYTES).digest()) for own in spellings]
    return np.array([*checksums, np.nan])[named.codes]
