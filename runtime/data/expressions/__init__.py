"""Column expressions, with the results that R gives."""
