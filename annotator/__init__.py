"""miyar's Streamlit app. It shows what `calibration` works out, and holds no SQL and no statistics."""
