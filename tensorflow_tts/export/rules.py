"""A rule that rewrites a sequence of symbols."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class RewriteRule(NamedTuple):
    """Replaces `match` by `output`. A string stands for its code points.

    Rules are applied from left to right. At each place the longest match wins, and of equally
    long ones the first. A symbol that no rule matches is kept.

    Attributes:
        before: If there are any, one of these symbols must come just before the match.
        after: The same for the symbol just after it.
    """

    match: Sequence[str]
    output: Sequence[str]
    before: Collection[str] = ()
    after: Collection[str] = ()
