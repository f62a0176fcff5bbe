"""The Streamlit page. Views read widgets, call the library and show the result."""
