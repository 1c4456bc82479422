#!/bin/bash
# Knows one use of cmd: running vcvars64.bat and printing the variables that result.
if [[ $* =~ (vcvars64|vcvarsall|VsDevCmd)\.bat.*\&\ *set\"?$ ]]; then
  env VSCMD_VER=17.14.0 VCToolsVersion=14.44.35207 | grep -E '^[A-Za-z][A-Za-z0-9_()]*='
else
  echo "The stand-in cmd does not know: $*" >&2
  exit 1
fi
