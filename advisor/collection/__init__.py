"""Finds datasets and measures them into the knowledge base."""
