"""One visitor's files, design and progress. Nothing here imports Streamlit."""
