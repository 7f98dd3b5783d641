"""Tables: how they are read, held, computed on and written."""
