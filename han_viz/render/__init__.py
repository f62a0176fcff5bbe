"""Results as pictures. `draw` makes a `Drawing`, and the other modules lay it out for a medium.

Nothing here needs torch or Streamlit.
"""
