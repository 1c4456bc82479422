"""Every file that a matrix generates."""

from importlib import resources

from gfxmatrix.render.dockerfiles import dockerfile
from gfxmatrix.render.templates import render
from gfxmatrix.render.tool_workflows import tool_workflows
from gfxmatrix.render.workflows import ci_workflow, release_workflow
from gfxmatrix.resolve.resolved import Resolved


def render_files(resolved: Resolved, matrix_path: str) -> dict[str, str]:
    """From path to text, without the header that marks a file as ours."""
    plan = resolved.plan
    archives, imaged = resolved.builds_in("release"), resolved.builds_in("docker")
    images = imaged if plan.docker.publish else []
    files: dict[str, str] = {}
    if plan.release.reusable:
        # A called workflow publishes nothing, so the images need one of their own.
        files |= {plan.release.path.value: release_workflow(resolved, archives, [])} if archives else {}
        files |= {plan.docker.workflow.value: release_workflow(resolved, [], images)} if images else {}
    elif archives or images:
        files[plan.release.path.value] = release_workflow(resolved, archives, images)
    if tested := resolved.builds_in("ci"):
        files[plan.ci.path.value] = ci_workflow(resolved, tested, matrix_path)
    files |= tool_workflows(resolved, matrix_path)
    files |= {planned.names.dockerfile: dockerfile(planned, plan) for planned in imaged}
    return files | {f"{plan.helper.value}/{name}": text for name, text in _helper().items()}


def _helper() -> dict[str, str]:
    """A copy of our own ship package, so that pipelines run with gfxmatrix not installed."""
    files = {name: render(f"helper/{name}") for name in ("__main__.py", ".gitattributes")}
    for module in sorted((resources.files("gfxmatrix") / "ship").iterdir(), key=lambda entry: entry.name):
        if module.name.endswith(".py"):
            files[f"ship/{module.name}"] = module.read_text(encoding="utf-8")
    return files
