"""Sizes past which a study is refused. Each is far above what a real study needs."""

STUDY_CHARACTERS = 2_000_000
STEPS = 2_000
NESTING = 200
VECTOR_LENGTH = 1_000_000
VECTOR_CHARACTERS = 20_000_000
# All the values that a study's constants may build, in every cell together.
CONSTANT_VALUES = 10_000_000
GRID_CELLS = 20_000
# A call counts once for each cell in which it differs.
CALLS = 500_000
