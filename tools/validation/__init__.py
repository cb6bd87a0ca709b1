"""Textbook cases of contact and mechanism, measured in droves and, on the same scenes, in MuJoCo."""
