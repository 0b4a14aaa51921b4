"""Stage 2: train the models, and estimate their accuracy on new data."""
