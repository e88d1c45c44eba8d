"""Putting a Plotly figure on a page."""

import plotly.graph_objects as go
import streamlit as st

from dashboard.figures.style import PLOTLY_CONFIG


def chart(figure: go.Figure, key: str, description: str | None = None) -> None:
    """`description` is what a screen reader says in the figure's place."""
    st.plotly_chart(figure, key=key, config=PLOTLY_CONFIG, alt=description)
