"""Stage 3: write the models as Python or C."""
