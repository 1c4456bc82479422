"""What is known about ROCm, GPUs, runners and presets, each fact with its source and strength."""
