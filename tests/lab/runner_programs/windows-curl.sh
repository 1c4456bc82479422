#!/bin/bash
# On Windows a downloaded .exe can be run at once.
/usr/bin/curl "$@" || exit
for argument; do
  if [[ $argument == *.exe && -f $argument ]]; then
    chmod +x "$argument"
  fi
done
