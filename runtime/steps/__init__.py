"""The function behind each verb, in a module named like the one that declares it."""
