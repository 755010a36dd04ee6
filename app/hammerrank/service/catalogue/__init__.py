"""Topics, questions and items."""
