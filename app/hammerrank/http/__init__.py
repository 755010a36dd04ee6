"""What the API and the pages share: the call, routing, errors and connections."""
