"""The commands. Each imports only the stages that it uses."""
