"""What a worker keeps while it runs: its models, its log and its metrics."""
