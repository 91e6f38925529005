import pytest
from hypothesis import settings

from textmed.vocabulary import Vocabulary

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.open()
