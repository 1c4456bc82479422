"""actions/create-github-app-token. The token spells out the permissions that were asked for."""

import os

from tests.lab.inside.actions import toolkit
from tests.lab.inside.layout import Layout

_PREFIX = "INPUT_PERMISSION-"


def create_token(_: Layout) -> None:
    toolkit.text("client-id", required=True)
    toolkit.text("private-key", required=True)
    granted = (name for name, value in os.environ.items() if name.startswith(_PREFIX) and value == "write")
    toolkit.set_output("token", "+".join(["app", *sorted(name.removeprefix(_PREFIX).lower() for name in granted)]))
