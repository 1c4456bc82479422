#!/bin/sh
root=$(dirname "$(dirname "$(readlink -f "$0")")")
for argument; do
  case $argument in
    --version) echo "HIP version: @hip_version@.0-standin" ;;
    *.cpp | *.cu | *.hip) language=-xhip ;;
  esac
done
exec "$root/@clang_folder@/clang++@suffix@" --start-no-unused-arguments \
  -D__HIP_PLATFORM_AMD__ --hip-link --end-no-unused-arguments ${language:+"$language"} "$@"
