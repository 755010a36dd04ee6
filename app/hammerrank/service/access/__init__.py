"""Callers, tokens, credentials, the policy and rate limits."""
