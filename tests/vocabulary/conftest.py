from collections.abc import Callable

import pytest

from textmed.vocabulary import Vocabulary


@pytest.fixture(scope="session")
def vocabulary() -> Vocabulary:
    return Vocabulary.open()


@pytest.fixture(scope="session")
def id_of(vocabulary: Vocabulary) -> Callable[[str], str]:
    return lambda name: vocabulary.lookup(name)[0].id
