name: gfxmatrix lint
description: Finds faults in the ROCm builds of workflows, Dockerfiles and scripts
branding:
  icon: cpu
  color: red

inputs:
  paths:
    description: The files and folders to lint, one on each line. The default is the whole project.
    default: ""
  project-version:
    description: Which revision of the source is built, such as b9000. The default is what its CMake files show.
    default: ""
  preset:
    description: Which project is built, if the files do not show it.
    default: ""
  strict:
    description: Whether warnings fail the step too, as true or false.
    default: "false"
  sarif-file:
    description: Where to write the findings as SARIF as well, relative to the working directory.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .

runs:
  using: composite
  steps:
    # gfxmatrix is not on PyPI, where its bare name would be a stranger's package.
    - name: Install gfxmatrix
      id: install
      shell: bash
      env:
        SOURCE: ${{ github.action_path }}
      run: |
        # Python runs isolated throughout, so that no file of the linted checkout is taken for a module.
        python=
        for candidate in python3 python python3.{14,13,12,11} "${RUNNER_TOOL_CACHE:-/opt}"/Python/3.*/*/{bin/python3,python.exe}; do
          if "$candidate" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            python=$candidate
            break
          fi
        done
        if [[ -z $python ]]; then
          echo "::error::gfxmatrix needs Python 3.11 or later, with venv. Put actions/setup-python before this step."
          exit 2
        fi
        folder=$RUNNER_TEMP/gfxmatrix-action
        "$python" -I -m venv --clear "$folder"
        python=$folder/bin/python
        [[ -e $python ]] || python=$folder/Scripts/python.exe
        "$python" -I -m pip install --quiet --disable-pip-version-check --retries 5 "$SOURCE"
        echo "python=$python" >>"$GITHUB_OUTPUT"

    - name: Lint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PATHS: ${{ inputs.paths }}
        PROJECT_VERSION: ${{ inputs.project-version }}
        PRESET: ${{ inputs.preset }}
        STRICT: ${{ inputs.strict }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=(--format=github)
        case $STRICT in
          true | True | TRUE) arguments+=(--strict) ;;
          false | False | FALSE | "") ;;
          *)
            echo "::error::The input strict must be true or false."
            exit 2
            ;;
        esac
        [[ -z $PROJECT_VERSION ]] || arguments+=("--project-version=$PROJECT_VERSION")
        [[ -z $PRESET ]] || arguments+=("--preset=$PRESET")
        [[ -z $SARIF_FILE ]] || arguments+=("--sarif-file=$SARIF_FILE")
        arguments+=(--)
        while read -r path; do
          path=${path%$'\r'}
          [[ -z $path ]] || arguments+=("$path")
        done <<<"$PATHS"
        "$PYTHON" -I -m gfxmatrix lint "${arguments[@]}"
