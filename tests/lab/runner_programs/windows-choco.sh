#!/bin/bash
# The machine already has every program that this agrees to install.
if [[ ${1:-} == install && ${2:-} =~ ^(ccache|ninja|cmake|zstandard|7zip|python3?)$ ]]; then
  echo "Chocolatey installed 1/1 packages."
else
  echo "The stand-in choco does not know: $*" >&2
  exit 1
fi
