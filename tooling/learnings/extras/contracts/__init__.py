"""Contracts: the shapes in which agents hand work to each other, and the hand-offs that meet them."""
