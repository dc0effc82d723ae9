"""Print pip constraints that hold each dependency to the lowest version in pyproject.toml."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in group:
        if found := re.match(r"([\w.-]+)>=([\w.]+)", requirement):
            print(f"{found[1]}=={found[2]}")
