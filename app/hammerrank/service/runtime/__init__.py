"""What every use case runs on: the context, threads, request fields and metrics."""
