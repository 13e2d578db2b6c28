"""The shipped knowledge base, trained model and evaluation. Data only."""
