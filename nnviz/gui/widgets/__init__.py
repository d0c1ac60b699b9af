"""The parts that panels and dialogs are built from."""
