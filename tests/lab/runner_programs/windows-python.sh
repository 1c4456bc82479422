#!/bin/bash
# Python as on Windows: pip picks win_amd64 wheels, and a virtual environment has Scripts/NAME.exe.
export _PYTHON_HOST_PLATFORM=win-amd64
venv=${0%/*/*}
python=/usr/bin/python3
[[ -f $venv/pyvenv.cfg ]] && python=$venv/bin/python
"$python" "$@" || exit

if [[ ${1:-} == -m && ${2:-} == venv ]]; then
  venv=${*: -1}
  install -D "$0" "$venv/Scripts/python.exe"
fi
[[ -f $venv/pyvenv.cfg ]] || exit 0
venv=$(realpath "$venv")
for script in "$venv"/bin/*; do
  name=${script##*/}
  case $name in
    python* | [aA]ctivate*) ;;
    *) printf '#!/bin/bash\nexec %q %q "$@"\n' "$venv/Scripts/python.exe" "$script" |
      install /dev/stdin "$venv/Scripts/$name.exe" ;;
  esac
done
# Windows also finds a program by its name without the suffix.
for program in "$venv"/Scripts/*.exe; do
  ln -sf "$program" "${program%.exe}"
done
