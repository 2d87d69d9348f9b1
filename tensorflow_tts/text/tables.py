"""Compact ways to write lists of words in source code."""


def word_list(words: str) -> tuple[str, ...]:
    """Read words with spaces between them, in order."""
    return tuple(words.split())


def word_set(words: str) -> frozenset[str]:
    """Read words with spaces between them."""
    return frozenset(words.split())


def table(entries: str) -> dict[str, str]:
    """Read `short=its words` entries with commas between them. `a|b=words` gives two."""
    pairs = (entry.strip().split("=") for entry in entries.split(","))
    return {key: words for keys, words in pairs for key in keys.split("|")}
