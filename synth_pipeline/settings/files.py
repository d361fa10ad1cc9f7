"""Settings from a YAML file, whose paths are relative to it."""

import os
from pathlib import Path
from typing import Any

import yaml

from synth_pipeline.errors import InputError
from synth_pipeline.settings.evaluation import ROLES


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, where YAML would drop the first, and leaves scalars as text.

    A column or a missing value may be spelled no, 007 or 1900-01-01. `Settings` knows the types.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    problem = f"found {key.value!r} twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


for _type in ("bool", "int", "float", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_type}", lambda _, node: node.value)


def _resolve(folder: Path, path: Any) -> Any:
    if not isinstance(path, str):
        return path
    member, link, file = path.rpartition("::")  # as in zip://table.csv::archive.zip
    if "://" in file:
        return path
    return member + link + os.path.abspath(folder / os.path.expanduser(file))


def relative_to(folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    """The settings, with every relative path taken from `folder`."""
    resolved = dict(given)
    for key in given.keys() & {*ROLES, "out", "sdv_metadata"}:
        if isinstance(given[key], dict) and "path" in given[key]:
            resolved[key] = given[key] | {"path": _resolve(folder, given[key]["path"])}
        else:
            resolved[key] = _resolve(folder, given[key])
    return resolved


def load_settings(file: str | os.PathLike[str]) -> dict[str, Any]:
    """The settings in a file, not yet validated. A key with no value counts as left out."""
    try:
        with open(file, "rb") as stream:
            given = yaml.load(stream, _Loader)
    except OSError as error:
        raise InputError(f"The settings file {file} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        problem = " ".join(str(error).split())
        raise InputError(f"The settings file {file} is not valid YAML: {problem}") from None
    if not isinstance(given, dict):
        raise InputError(f"The settings file {file} must hold settings as `key: value` lines.")
    return relative_to(Path(file).parent, {k: v for k, v in given.items() if v is not None})
