"""The yardstick for start-up: an app that only imports torch."""

import streamlit as st
import torch

st.text(f"Started with torch {torch.__version__}")
