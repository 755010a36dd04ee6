"""The public Python API. `hammerrank` exports its names."""
