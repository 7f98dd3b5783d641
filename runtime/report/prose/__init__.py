"""Says a plan in sentences. It imports nothing numerical."""
