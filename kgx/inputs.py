"""The inputs of one extraction: text, and statements saved from earlier ones."""

from collections.abc import Collection, Sequence

from kgx.rulebook import Rulebook
from kgx.statements.saved import SavedStatements
from kgx.text.reading import CorpusReader
from kgx.text.sources import Source
from kgx.workers.cache import is_cache_file


class Inputs(CorpusReader):
    """Iterating gives the sentences of the text. The statements that it meets on the way are then in `saved`."""

    def __init__(
        self, sources: Sequence[Source], rules: Rulebook, text_field: str | None, relations: Collection[str]
    ) -> None:
        self.saved = SavedStatements(relations)
        sources = [source for source in sources if not (source.in_folder and is_cache_file(source.path))]
        super().__init__(sources, rules, text_field, None if text_field else self.saved.keep)
