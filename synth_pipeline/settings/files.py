"""Settings from a YAML file, whose paths are relative to it."""

import os
from pathlib import Path
from typing import Any

import yaml

from synth_pipeline.errors import InputError
from synth_pipeline.nesting import MOST_LEVELS, TOO_DEEP
from synth_pipeline.settings.evaluation import ROLES

_MOST_VALUES = 1_000_000  # with aliases written out; 2,000 columns in every setting need 100,000


class _TooLarge(Exception):
    """Settings beyond the limits on depth and size."""


def _check_size(text: bytes) -> None:
    """Walk the file without recursion, counting each alias as all that it stands for."""
    anchors: dict[str | None, tuple[int, int]] = {}  # the values in each, and its own depth
    opened: list[list[Any]] = []  # for each open list or mapping: anchor, values before, deepest
    values = 0
    for event in yaml.parse(text):
        size, depth = 1, 0
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append([event.anchor, values, 0])
            anchors[event.anchor] = 1, MOST_LEVELS  # until it ends, an alias to it is a loop
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, deepest = opened.pop()
            depth = deepest + 1
            anchors[anchor] = values - before, depth
        elif isinstance(event, yaml.AliasEvent):
            size, depth = anchors.get(event.anchor, (1, 0))
        values += size
        if opened:
            opened[-1][2] = max(opened[-1][2], depth)
        if len(opened) + depth > MOST_LEVELS:
            raise _TooLarge(TOO_DEEP)
        if values > _MOST_VALUES:
            raise _TooLarge(f"It expands to more than {_MOST_VALUES:,} values, which is the limit.")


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


def _restore_tag_types(given: dict[str, Any], text: bytes) -> None:
    """A nested tag goes to Kubernetes as it is, so its numbers and booleans must not be text."""
    compute = given.get("compute")
    tags = compute.get("gpu_tags") if isinstance(compute, dict) else None
    if isinstance(tags, dict) and any(isinstance(tag, dict) for tag in tags.values()):
        typed = yaml.safe_load(text)["compute"]["gpu_tags"]
        tags.update({name: tag for name, tag in typed.items() if isinstance(tag, dict)})


def load_settings(file: str | os.PathLike[str]) -> dict[str, Any]:
    """The settings in a file, not yet validated. A key with no value counts as left out."""
    try:
        text = Path(file).read_bytes()
        _check_size(text)
        given = yaml.load(text, _Loader)
    except _TooLarge as error:
        raise InputError(f"The settings file {file} cannot be read. {error}") from None
    except OSError as error:
        raise InputError(f"The settings file {file} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        problem = " ".join(str(error).split())
        raise InputError(f"The settings file {file} is not valid YAML: {problem}") from None
    if not isinstance(given, dict):
        raise InputError(f"The settings file {file} must hold settings as `key: value` lines.")
    _restore_tag_types(given, text)
    return relative_to(Path(file).parent, {k: v for k, v in given.items() if v is not None})
