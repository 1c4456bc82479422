#!/bin/sh
# Stand-in for the installer of the Windows HIP SDK. A tar archive follows the last line.
set -eu
case " $* " in
  *" -install "*) ;;
  *)
    echo "Without -install the real installer waits for a click." >&2
    exit 1
    ;;
esac
[ @exit_code@ = 0 ] || exit @exit_code@
root="$ProgramFiles/AMD/ROCm/@series@"
mkdir -p "$root"
sed '1,/^exit 0$/d' "$0" | /usr/bin/tar --extract --gzip --touch --directory "$root"
exit 0
