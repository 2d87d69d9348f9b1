"""One folder for each model family: its networks, its trainer and its presets."""
