"""Meek's single transferable vote: a proportional count for several seats.

`ballots.py` gathers the ballots, `places.py` numbers their places, and `piles.py` follows them as candidates
are elected and excluded. `surplus.py` works out how much of a vote each elected candidate keeps, and
`meek.py` runs the rounds.

The method is B. L. Meek's (1969), as completed by I. D. Hill, B. A. Wichmann and D. R. Woodall in
"Algorithm 123: Single Transferable Vote by Meek's Method", The Computer Journal 30 (1987).
"""
