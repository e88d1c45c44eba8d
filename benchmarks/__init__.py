"""Benchmarks against peer libraries. Run each with `python -m benchmarks.NAME`."""
