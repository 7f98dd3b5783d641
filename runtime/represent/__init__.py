"""From text to tokens and matrices."""
