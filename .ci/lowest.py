"""Print the lowest version of each dependency that pyproject.toml allows, as pip requirements."""

import sys
import tomllib

with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file)["project"]
for requirement in project["dependencies"]:
    if ">=" not in requirement:
        sys.exit(f"{requirement} has no lower bound")
    print(requirement.replace(">=", "=="))
