"""The laboratory in which generated files are linted and executed, with no GPU, Docker engine or network.

- `tools`: find a program, or skip the test.
- `linters`, `action_inputs`: check workflows, Dockerfiles and scripts without running them.
- `laboratory.Lab`: run them. Start there.
- `rocm.Rocm`: the stand-in ROCm.
- `inside/`: the programs that run within the sandbox. They use the standard library only.
"""
