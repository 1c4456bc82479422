"""`lint --fix`: repairs in memory until nothing more can be, then writes all files or none."""

from collections.abc import Sequence

from gfxmatrix.cli.lint_project import Outcome, ProjectLint
from gfxmatrix.cli.main import CannotRun
from gfxmatrix.cli.writing import write_files
from gfxmatrix.model.finding import Fix
from gfxmatrix.write.fixes import repaired

# One repair can uncover another, as quoting a list brings a mistyped target into view.
_MOST_PASSES = 5


def repair(project: ProjectLint) -> tuple[Outcome, int]:
    """What is left, and the number of repairs. They are in `project.files`, and nothing is written yet."""
    outcome, count = project.run(), 0
    for _ in range(_MOST_PASSES):
        by_file: dict[str, list[Fix]] = {}
        for fix in (finding.fix for finding in outcome.findings if finding.fix):
            by_file.setdefault(fix.span.file.path, []).append(fix)
        before = count
        for path, fixes in by_file.items():
            new, applied = repaired(project.files.read(path) or b"", fixes)
            if applied:
                project.files.repaired[path] = new
                count += len(applied)
        if count == before:
            break
        outcome = project.run()
    return outcome, count


def write_repairs(projects: Sequence[ProjectLint]) -> None:
    # A link stays a link. Only files that resolve inside their project were read, and so repaired.
    contents = {
        (project.request.root / path).resolve(): content
        for project in projects
        for path, content in project.files.repaired.items()
    }
    roots = (project.request.root for project in projects)
    root = next((root for root in roots if all(place.is_relative_to(root) for place in contents)), None)
    if root is None:
        raise CannotRun(
            "--fix writes all files or none, which it can do in one project at a time. No file was changed."
        )
    write_files(root, {place.relative_to(root).as_posix(): content for place, content in contents.items()})
