"""The counts that other voters might have given: a bootstrap over voters, or over buckets of them."""
