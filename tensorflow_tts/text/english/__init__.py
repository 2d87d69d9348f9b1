"""The pronunciation of English words."""
