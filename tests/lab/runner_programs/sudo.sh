#!/bin/bash
# Steps already run as root. Like the real sudo, this drops the caller's variables unless told to keep them.
fresh=(-i HOME=/root "PATH=$PATH")
while [[ ${1:-} == -* ]]; do
  case $1 in
    -E | --preserve-env) fresh=() ;;
    *)
      echo "The stand-in sudo does not know: $1" >&2
      exit 1
      ;;
  esac
  shift
done
exec env "${fresh[@]}" "$@"
