"""Charts, graphs and maps, free of Streamlit so that pages and reports share them."""
