"""Stand-ins for the published actions that generated workflows use."""

from tests.lab.inside.actions import app_token, artifacts, attest, cache, checkout, images
from tests.lab.inside.layout import Layout

STEPS = {
    "actions/checkout": checkout.checkout,
    "actions/cache/restore": cache.restore,
    "actions/cache/save": cache.save,
    "actions/upload-artifact": artifacts.upload,
    "actions/download-artifact": artifacts.download,
    "actions/attest": attest.attest,
    "actions/create-github-app-token": app_token.create_token,
    "docker/login-action": images.login,
    "docker/setup-buildx-action": images.setup_buildx,
    "docker/build-push-action": images.build_and_push,
}


def main(layout: Layout, arguments: list[str]) -> int:
    """Run the step whose function has the given name."""
    {step.__name__: step for step in STEPS.values()}[arguments[0]](layout)
    return 0
