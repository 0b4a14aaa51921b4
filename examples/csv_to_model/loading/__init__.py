"""Stage 1: read CSV files into a Dataset. Invalid or ambiguous input raises ValueError."""
