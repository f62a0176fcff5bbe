"""Results as HTML, Plotly figures and terminal text. Nothing here needs torch or Streamlit."""
