#!/bin/sh
# Stand-in for the @driver@ of ROCm @version@. Naming the version makes each release's compiler a different file.
self=$(readlink -f "$0")
root=$(cd "${self%/*}/@up@" && pwd)
if [ @system@ = windows ]; then
  set -- --target=x86_64-pc-windows-msvc -fuse-ld=lld "-L$root/lib/stand-in-crt" --end-no-unused-arguments "$@"
else
  set -- "-Wl,-rpath,$root/lib" --end-no-unused-arguments "$@"
fi
exec "@llvm@/@driver@" --start-no-unused-arguments \
  "--rocm-path=$root" "--hip-path=$root" -nogpuinc -nogpulib -idirafter "$root/include" "$@"
