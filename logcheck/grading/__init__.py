"""The parts of `grade`: opening one submission, and spotting copied records."""
