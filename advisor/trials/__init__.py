"""The core that measuring, probing and tuning share: Task, Metric, Candidate, Splits and Evaluator."""
