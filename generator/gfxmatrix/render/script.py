"""One build as a script for a developer's own machine."""

from gfxmatrix.model.plan import Plan
from gfxmatrix.render.locations import pulled_image, repository_url
from gfxmatrix.render.shape import split
from gfxmatrix.render.steps import Place, steps
from gfxmatrix.render.templates import render
from gfxmatrix.resolve.arguments import Reference, Word
from gfxmatrix.resolve.downloads import base_image
from gfxmatrix.resolve.resolved import PlannedBuild


def script(planned: PlannedBuild, plan: Plan) -> str:
    setup, project = planned.setup, plan.project
    shape, values = split(planned, plan, "script")
    contained = not setup.windows and (setup.via == "container" or setup.build.image is not None)
    # On someone's own machine, packages are installed only when the route itself is apt.
    installs = setup.via == "apt" or (contained and setup.via != "system")
    place = Place(installs, sudo=installs and not contained, clones=bool(project.repository))
    every = steps(shape, place)

    def below_root(path: str) -> Word:
        return (Reference("ROOT"), f"/{path}") if path else (Reference("ROOT"),)

    folder = f"build-rocm/{planned.names.id}"
    checkout = f"{folder}/source" if project.repository else ""
    variables: dict[str, Word | str] = {"BUILD_ID": planned.names.id, **values.all()}
    if project.repository:
        variables["SOURCE_REPOSITORY"] = repository_url(project.repository, plan.mirrors)
        variables |= {"SOURCE_REF": project.ref or "HEAD", "CHECKOUT": below_root(checkout)}
    variables |= {
        "SOURCE_DIR": below_root("/".join(part for part in (checkout, project.directory) if part not in ("", "."))),
        "BUILD_DIR": below_root(f"{folder}/build"),
        "WORK": below_root(f"{folder}/work"),
        "OUTPUT_DIR": below_root("rocm-assets"),
        "HELPER": below_root(plan.helper.value),
    }
    if shape.cache:
        variables["CCACHE_COMPILERCHECK"] = "content"
        variables |= {"CCACHE_DIR": below_root(f"{folder}/ccache")} if contained else {}
    return render(
        "script.ps1" if setup.windows else "script.sh",
        description=f"{planned.names.id} with ROCm {setup.rocm} for {', '.join(map(str, setup.build.targets))}",
        shape=shape,
        place=place,
        image=pulled_image(base_image(setup), plan) if contained else "",
        variables=variables | {variable.name: variable.value for variable in setup.build.env},
        steps=[step for step in every if not step.own],
        omits_steps=any(step.own for step in every),
    )
