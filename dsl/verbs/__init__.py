"""One declaration for each verb of the language."""
