"""The parts of generate_targets.py."""
