"""The compiler: from a study's text to its plan. Imports nothing numerical."""
