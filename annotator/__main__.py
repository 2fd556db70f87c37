"""What `miyar serve` runs: python -m annotator FOLDER HOST PORT [ADDRESS_TO_OPEN]"""

import sys
from contextlib import suppress

from annotator.server import serve
from calibration import Project

folder, host, port, *to_open = sys.argv[1:]
with suppress(KeyboardInterrupt):
    serve(Project(folder), host, int(port), next(iter(to_open), None))
