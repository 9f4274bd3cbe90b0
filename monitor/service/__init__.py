"""Wires the parts into one process, starts them and stops them."""
