"""What `miyar serve` runs: python -m annotator FOLDER HOST PORT open|sign-in [ADDRESS_TO_OPEN]"""

import gc
import sys
from contextlib import suppress

from annotator.access import Access
from annotator.server import serve
from calibration import Project

# As in a command: a report makes millions of objects and no cycles.
gc.set_threshold(100_000)
folder, host, port, access, *to_open = sys.argv[1:]
with suppress(KeyboardInterrupt):
    serve(Access(Project(folder), sign_in=access != "open"), host, int(port), next(iter(to_open), None))
