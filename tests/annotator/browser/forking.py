"""What a forked server runs. It is apart from the tests, since the fork has to import it."""

import runpy
import sys


def run_module(module, *arguments):
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)
