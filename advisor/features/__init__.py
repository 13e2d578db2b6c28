"""Describes a table cheaply: meta-features, landmarkers and probes."""
