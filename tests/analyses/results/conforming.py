"""Compares JSON data with the type that is declared for it."""

import types
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict


def misfits(data, kind, path=""):
    """Each place at which the data is not of that type, has a key too many, or lacks one."""
    origin, parts = get_origin(kind), get_args(kind)
    if isinstance(kind, TypeVar):
        origin, parts = Union, kind.__constraints__
    if origin in (Union, types.UnionType):
        return min((misfits(data, each, path) for each in parts), key=_badness)
    if is_typeddict(kind) and isinstance(data, dict):
        keys = get_type_hints(kind)
        found = [f"{path}.{key} is missing" for key in kind.__required_keys__ - data.keys()]
        found += [f"{path}.{key} is not declared" for key in data.keys() - keys.keys()]
        return found + [each for key in keys.keys() & data for each in misfits(data[key], keys[key], f"{path}.{key}")]
    if origin in (list, dict) and isinstance(data, origin):
        items = data.values() if origin is dict else data
        return sorted({each for item in items for each in misfits(item, parts[-1], f"{path}[]")})
    fits = data in parts if origin is Literal else kind in (Any, type(data)) or (kind, type(data)) == (float, int)
    return [] if fits else [f"{path} is of the wrong type"]


def _badness(found):
    """A union's member of the wrong kind or type is further off than any other."""
    return sum(100 if each.endswith("wrong type") else 1 for each in found)


def only_keys_of(stored, loaded):
    """A loaded result, without the keys that the stored one lacks."""
    if isinstance(stored, dict):
        return {key: only_keys_of(value, loaded[key]) for key, value in stored.items()}
    if isinstance(stored, list):
        return [only_keys_of(*pair) for pair in zip(stored, loaded, strict=True)]
    return loaded
