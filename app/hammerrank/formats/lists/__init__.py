"""Files with a ranking on each line, and no header."""
