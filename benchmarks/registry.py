"""Parse a registry, check that nothing is lost, and report how much of it became logic.

python benchmarks/registry.py TRIALS...
"""

import re
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from textmed import print_logic
from textmed.criteria.parser import CriteriaParser
from textmed.criteria.segmenting.markup import plain_lines
from textmed.logic.build import can_be, leaves
from textmed.logic.reading import read_logic
from textmed.logic.tree import Answerable
from textmed.trials import read_trials
from textmed.vocabulary import Vocabulary

vocabulary = cache(Vocabulary.open)


def words(text):
    """Shorter runs of letters, and Roman numerals, may be list markers."""
    return Counter(word for word in re.findall(r"[a-z]{3,}", text.lower()) if word.strip("ivx"))


def tally(trial):
    started = time.process_time()
    criteria = CriteriaParser(vocabulary()).parse(trial).criteria
    counts = Counter(trials=1, seconds=time.process_time() - started)
    written = [each for each in criteria if not each.structured]
    kept = words(" ".join(f"{each.heading} {each.text}" for each in written))
    counts["trials that lost a word"] += bool(words(" ".join(plain_lines(trial.eligibility))) - kept)
    for each in written:
        counts.update(["criteria", each.coverage])
        counts["with a condition that a record answers"] += any(
            isinstance(leaf, Answerable) for leaf, _ in leaves(each.logic)
        )
        counts["able to pass or fail"] += can_be(each.logic, True) or can_be(each.logic, False)
        counts["able to reject"] += can_be(each.requirement, False)
        counts["not reading back"] += read_logic(print_logic(each.logic), vocabulary()) != each.logic
    return counts


if __name__ == "__main__":
    total = Counter()
    with ProcessPoolExecutor() as pool:
        for counts in pool.map(tally, read_trials(sys.argv[1:]), chunksize=100):
            total.update(counts)
    trials, lost, criteria = (total.pop(key) for key in ("trials", "trials that lost a word", "criteria"))
    print(f"{trials:,} trials, {lost:,} of which lost a word")
    print(f"{criteria:,} criteria, {criteria / total.pop('seconds'):,.0f} a second on one core")
    for name, count in sorted(total.items()):
        print(f"{count / criteria:6.1%} {count:9,} {name}")
