"""The report and the other files to send on, and explanations by a language model. No Streamlit here."""
