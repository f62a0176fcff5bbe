"""Run with: streamlit run app.py"""

from han_viz.ui.main import main

main()
