"""From a corpus to a dump of features on disk."""
