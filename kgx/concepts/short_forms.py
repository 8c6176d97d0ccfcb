"""The abbreviations that one document defines."""

from collections.abc import Callable

from kgx.abbreviations import letters_fit
from kgx.statements.types import Statement


class ShortForms:
    """The key of a long form by the key of its short form, as `first` defined and as `latest` defined."""

    def __init__(self, key: Callable[[str], str]) -> None:
        self._key = key
        self.first: dict[str, str] = {}
        self.latest: dict[str, str] = {}
        self._long_keys: set[str] = set()

    def learn(self, same_as: Statement) -> None:
        short, long = sorted((same_as.subject.label, same_as.object.label), key=len)
        if not letters_fit(short, long):
            return
        short_key, long_key = self._key(short), self._key(long)
        # Never through a third: "mAb" may not lead to "MoAb" and on to its long form.
        if long_key != short_key and long_key not in self.first and short_key not in self._long_keys:
            self.first.setdefault(short_key, long_key)
            self.latest[short_key] = long_key
            self._long_keys.add(long_key)
