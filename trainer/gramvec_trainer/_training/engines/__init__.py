"""The ways to run training steps: on a shared table, or on replicas that merge."""
