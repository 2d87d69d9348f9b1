"""What all models share: base classes, saving and loading, and discriminators."""
