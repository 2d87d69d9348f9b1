"""Text to tokens: normalisation, sentence splitting, front ends and the symbol table."""
