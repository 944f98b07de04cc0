"""What is already known about glass: networks trained on SciGlass, and the index of its glasses."""
