"""The commands: they parse, call and render, and import late so that they start fast."""
