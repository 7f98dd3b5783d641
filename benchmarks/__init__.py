"""textspec beside its peers. Each module has a `main()`; `python -m benchmarks [NAME...]` runs them."""
