"""Tests of everything but the module's own test file, laid out like examples/."""
