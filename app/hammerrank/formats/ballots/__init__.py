"""Election formats that have a syntax of their own.

Each of `BALLOT_LAYOUTS` is a module here, with `recognises(head)` and `read(text, collector)`.
"""
