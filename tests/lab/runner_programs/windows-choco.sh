#!/bin/bash
if [[ $* == "install --yes --no-progress ccache" ]]; then
  mv /usr/lib/ccache-not-installed /usr/bin/ccache
else
  echo "The stand-in choco does not know: $*" >&2
  exit 1
fi
