"""The stages of from_csv.py: loading, evaluation and export. None imports a later one."""
