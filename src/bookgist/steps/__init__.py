"""The pipeline's steps. Each module declares one step, and graph.py lists them."""
