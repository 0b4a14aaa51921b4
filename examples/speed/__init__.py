"""The benchmarks behind the figures in README.md, and the datasets that they use."""
