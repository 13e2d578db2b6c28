"""The measuring protocol: splits, metrics, fits under a deadline, and replayed searches."""
