"""The one object that criteria and records are linked through."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from textmed.errors import InputError
from textmed.vocabulary.concepts import Link, RecordKind
from textmed.vocabulary.kinship import Kinship
from textmed.vocabulary.lexicon import Lexicon
from textmed.vocabulary.linking.linker import Linker
from textmed.vocabulary.store import DEFAULT_PATH, Store, open_layer


class Vocabulary(Lexicon):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._link = lru_cache(maxsize=200_000)(Linker(self).link)
        self._kinship = Kinship(self)

    @classmethod
    def open(cls, extra: Sequence[Path] = ()) -> Self:
        """The default vocabulary, with the user's MeSH, OBO, Athena and synonym files over it."""
        if not DEFAULT_PATH.exists():
            raise InputError("not compiled yet; run `python -m textmed.vocabulary.compiler`", DEFAULT_PATH)
        vocabulary = cls(Store([open_layer(DEFAULT_PATH)]))
        for path in extra:
            from textmed.vocabulary.extras.layers import layer_for  # Most runs need none of its readers.

            layer = layer_for(Path(path), vocabulary, vocabulary.fingerprint)
            vocabulary = cls(Store([layer, *vocabulary.store.layers]))
        return vocabulary

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever linking could: with the compiled files, the tables or the code."""
        digest = hashlib.sha256()
        for (layer,) in self.store.rows("SELECT fingerprint FROM about"):
            digest.update(layer.encode())
        package = Path(__file__).parent
        for pattern in ("*.py", "linking/*.py", "extras/*.py", "tables/*.*", "tables/words/*"):
            for path in sorted(package.glob(pattern)):
                digest.update(path.read_bytes())
        return digest.hexdigest()[:16]

    def link(self, kind: RecordKind | None, system: str, code: str, display: str) -> Link:
        """What a chart's code and display mean. Any of the arguments may be empty."""
        return self._link(kind, system, code, display)

    def might_be(self, link: Link, display: str, concept_id: str) -> bool:
        """Whether a record that is not certainly an instance of the concept might be one."""
        return self._kinship.might_be(link, display, concept_id)
