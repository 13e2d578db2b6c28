"""The knowledge base: shipped Parquet shards and the user's SQLite store, read as one."""
