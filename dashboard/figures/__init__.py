"""Plotly and pyvis builders, free of Streamlit so that pages and reports share them."""
