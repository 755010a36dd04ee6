"""The tags and times of a file's votes: reading them, and narrowing the votes by them."""
