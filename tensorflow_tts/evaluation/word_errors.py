"""Counting word errors, for the word error rate (WER)."""

import re


def words(text: str) -> list[str]:
    """Return the words of a text, without case or punctuation."""
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower().replace("’", "'"))


def word_errors(said: list[str], heard: list[str]) -> int:
    """Return the edit distance: the fewest substitutions, insertions and deletions."""
    row = list(range(len(heard) + 1))
    for number, word in enumerate(said, 1):
        above, row = row, [number]
        for index, other in enumerate(heard):
            row.append(min(above[index] + (word != other), above[index + 1] + 1, row[index] + 1))
    return row[-1]
