"""Sizes past which a study is refused. Each is far above what a real study needs."""

STUDY_CHARACTERS = 2_000_000
STEPS = 2_000
NESTING = 200
VECTOR_LENGTH = 1_000_000
VECTOR_CHARACTERS = 20_000_000
# All the values that a study's constants may build, in every cell together; and the same, counted at each use.
CONSTANT_VALUES = 10_000_000
USED_VALUES = 30_000_000
CHARACTERS_IN_A_VALUE = 20
GRID_AXES = 200
GRID_CELLS = 20_000
# A statement, a call or an operator counts once for each cell in which it differs.
CALLS = 500_000
PATTERN_CHARACTERS = 500_000
# The backtracking engine writes a counted repetition out in full.
PATTERN_REPEATS = 100_000
FORMULA_TERMS = 2_000
# Past so many mistakes, no more are looked for.
MISTAKES = 1_000
