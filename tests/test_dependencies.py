"""pyproject.toml declares what the source imports, and nothing else."""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
DISTRIBUTIONS = {
    "backports": "backports.zstd",
    "dateutil": "python-dateutil",
    "sklearn": "scikit-learn",
    "spellchecker": "pyspellchecker",
}
OWN = {"annotator", "calibration"}


def test_each_imported_package_is_declared_with_a_lower_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = [
        *project["dependencies"],
        *(each for extra in ("nli", "tune") for each in project["optional-dependencies"][extra]),
    ]
    source = "\n".join(path.read_text(encoding="utf-8") for name in OWN for path in (ROOT / name).rglob("*.py"))
    statements = re.findall(r"^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", source, re.MULTILINE)
    imported = set(map("".join, statements)) - sys.stdlib_module_names - OWN
    declared = {re.match(r"[\w.-]+", each)[0] for each in requirements}
    assert {DISTRIBUTIONS.get(name, name.replace("_", "-")) for name in imported} == declared
    assert [each for each in requirements if ">=" not in each] == []
