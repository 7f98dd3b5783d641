"""textspec beside its peers: `python -m benchmarks [NAME...]`. `intervals` and `correction` are simulations."""
