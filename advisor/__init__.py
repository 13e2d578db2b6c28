"""Says whether tuning a classifier's hyper-parameters will pay on a table."""
