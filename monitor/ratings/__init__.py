"""Rating tasks for people, and how well the scorers agree with them."""
