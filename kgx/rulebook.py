"""The built-in rule files, and a user's own on top of them."""

import tomllib
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from kgx.errors import InputError


@dataclass(frozen=True)
class Rulebook:
    """One field for each list that a rule file may hold. The files in kgx.rules say what each means."""

    abbreviations: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    function_words: tuple[str, ...] = ()
    foreign_words: tuple[str, ...] = ()
    is_a_patterns: tuple[str, ...] = ()
    denials: tuple[str, ...] = ()
    negations: tuple[str, ...] = ()
    false_negations: tuple[str, ...] = ()
    preventions: tuple[str, ...] = ()
    clause_breaks: tuple[str, ...] = ()
    hedges: tuple[str, ...] = ()
    trends: tuple[str, ...] = ()
    comparatives: tuple[str, ...] = ()
    false_trends: tuple[str, ...] = ()
    shortfalls: tuple[str, ...] = ()
    determiners: tuple[str, ...] = ()
    stop_terms: tuple[str, ...] = ()
    stop_modifiers: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    ambiguous_nouns: tuple[str, ...] = ()
    everyday_nouns: tuple[str, ...] = ()
    false_heads: tuple[str, ...] = ()
    grouping_heads: tuple[str, ...] = ()
    privatives: tuple[str, ...] = ()
    joining_prefixes: tuple[str, ...] = ()
    not_plurals: tuple[str, ...] = ()
    doubtful_plurals: tuple[str, ...] = ()
    irregular_plurals: tuple[str, ...] = ()
    plural_endings: tuple[str, ...] = ()


def _read_lists(file: Traversable) -> dict[str, Any]:
    try:
        lists = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the rule file {file} as UTF-8 TOML: {error}.") from error
    known = [field.name for field in fields(Rulebook)]
    for name, entries in lists.items():
        if name not in known:
            raise InputError(f'{file} has an unknown list "{name}"; the lists are {", ".join(known)}.')
        if not isinstance(entries, list) or not all(isinstance(entry, str) and entry.strip() for entry in entries):
            raise InputError(f'In {file}, "{name}" must be a list of non-empty strings.')
    return lists


def _rule_files(folder: Traversable) -> list[Traversable]:
    return sorted((file for file in folder.iterdir() if file.name.lower().endswith(".toml")), key=str)


@cache
def builtin_rules() -> Rulebook:
    return _extend(Rulebook(), _rule_files(files("kgx.rules")))


def load_rules(folder: Path | None = None) -> Rulebook:
    """The built-in rules, with the lists of every TOML file in `folder` added."""
    if folder is None:
        return builtin_rules()
    if not folder.is_dir() or not _rule_files(folder):
        raise InputError(f"{folder} is not a folder with .toml rule files in it.")
    return _extend(builtin_rules(), _rule_files(folder))


def _extend(rules: Rulebook, rule_files: list[Traversable]) -> Rulebook:
    lists = dict(vars(rules))
    for file in rule_files:
        for name, entries in _read_lists(file).items():
            lists[name] += tuple(entry.strip() for entry in entries)
    return Rulebook(**lists)
