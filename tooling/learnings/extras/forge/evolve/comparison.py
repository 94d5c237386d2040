"""Whether a variant really beats the original: an exact, one-sided sign test on the kept-back cases."""

from collections import Counter
from math import ceil, comb, log2
from typing import NamedTuple

from learnings.base.text import format_count
from learnings.extras.forge.evolve.archive import Result

SIGNIFICANCE = 0.05
FEWEST_CASES = ceil(-log2(SIGNIFICANCE))  # with fewer, even winning them all is too likely to be luck


class Comparison(NamedTuple):
    """The numbers of cases on which the variant did better than the original, worse, and the same."""

    better: int
    worse: int
    tied: int

    @property
    def p_value(self) -> float:
        """The chance of at least this many wins if the two wordings are equally good."""
        differing = self.better + self.worse
        as_good = sum(comb(differing, wins) for wins in range(self.better, differing + 1))
        return as_good / (1 << differing)

    @property
    def is_win(self) -> bool:
        return self.p_value <= SIGNIFICANCE

    def __str__(self) -> str:
        cases = format_count(self.better + self.worse + self.tied, "kept-back case")
        return f"beat the original on {self.better} of {cases} and lost on {self.worse} (p = {self.p_value:.2g})"


def compare_results(original: list[Result], variant: list[Result]) -> Comparison:
    """Each case counts once, however often it ran: its repeats say nothing about other inputs."""
    old = Counter(result.case for result in original if not result.failures)
    new = Counter(result.case for result in variant if not result.failures)
    cases = {result.case for result in original}
    better, worse = len(new - old), len(old - new)
    return Comparison(better, worse, len(cases) - better - worse)
