"""The demo project. data/make_demo.py makes its ratings from model-written text."""
