"""`learn`: labelled examples in, a validated model out."""
