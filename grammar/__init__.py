"""The Lark grammar of a study."""
