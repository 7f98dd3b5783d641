"""Text-as-data studies, written as short R-style files."""
