"""Programs that run within the sandbox. Each has `main(layout, arguments)` and uses only the standard library."""
