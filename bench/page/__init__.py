"""The parts of docs/performance.md that bench/figures writes."""
