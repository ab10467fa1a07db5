"""What a worker keeps while it runs: its models and collections, its log and its metrics."""
