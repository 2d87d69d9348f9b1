"""Corpora as people have them: layouts, verdicts on each row, and the report."""
