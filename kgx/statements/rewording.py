"""Other words for the model to read than the source has, with offsets led back to the source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kgx.statements.types import Analysis, Mention
from kgx.text.sentences import Sentence


@dataclass(frozen=True)
class Rewording:
    """`origins` has, for each character of `text`, its place in the text of `source`."""

    source: Sentence
    text: str
    origins: Sequence[int]

    @property
    def sentence(self) -> Sentence:
        return replace(self.source, start=0, text=self.text)

    def restored(self, analysis: Analysis) -> Analysis:
        """The analysis of `sentence` as one of `source`."""
        statements = (
            replace(found, sentence=self.source, subject=self._moved(found.subject), object=self._moved(found.object))
            for found in analysis.statements
        )
        return Analysis(self.source, tuple(map(self._moved, analysis.mentions)), tuple(statements))

    def _moved(self, mention: Mention) -> Mention:
        start, end, offset = self.origins[mention.start], self.origins[mention.end - 1] + 1, self.source.start
        return replace(mention, text=self.source.text[start:end], start=offset + start, end=offset + end)
