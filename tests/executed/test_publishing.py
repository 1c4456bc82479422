"""What ends up on GitHub's release page."""

import hashlib

from tests.executed.package import Package
from tests.executed.repository import SYSTEM, TARGETS, output_of
from tests.lab import events, git_repositories

ONE = {"linux": SYSTEM | {"package": {"asset": "app-{tag}.tar.gz"}}}
GROUPS = {"targets": {"rdna3": ["gfx1100", "gfx1101"], "rdna4": "gfx1201"}, "package": {"asset": "app-{group}.tar.gz"}}
TWO = {"linux": SYSTEM | GROUPS}


def digests(release):
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in release.assets.items()}


def assert_complete(release, *names):
    """It is published, with these assets of ours and checksums that describe them."""
    listed = dict(line.split()[::-1] for line in release.assets["SHA256SUMS"].read_text().splitlines())
    assert listed == {name: digests(release)[name] for name in names}
    assert not release.draft


def gh(lab, *arguments):
    output_of(lab.run(["gh", *arguments], env={"GH_TOKEN": "stand-in-token", "GH_REPO": "Example/project"}))


def test_a_tag_publishes_each_group_with_checksums_notes_and_attestations(quick, lab):
    quick.configure(TWO, release={"attest": True, "prerelease": True}).passes()

    (release,) = lab.github.releases
    assert (release.tag, release.prerelease) == ("v1.0", True)
    assert release.assets.keys() == {"app-rdna3.tar.gz", "app-rdna4.tar.gz", "SHA256SUMS"}
    assert_complete(release, "app-rdna3.tar.gz", "app-rdna4.tar.gz")
    assert Package(release.assets["app-rdna3.tar.gz"]).targets == ["gfx1100", "gfx1101"]
    assert Package(release.assets["app-rdna4.tar.gz"]).targets == ["gfx1201"]
    assert lab.github.attestations == {n: f"sha256:{d}" for n, d in digests(release).items() if n != "SHA256SUMS"}
    link = "[app-rdna4.tar.gz](https://github.com/Example/project/releases/download/v1.0/app-rdna4.tar.gz)"
    assert f"{link}: ubuntu-24.04, ROCm 7.2.1, for gfx1201. Needs the amdgpu driver, ROCm 7.2.1 with" in release.notes
    rows = [line.split(" | ") for line in release.notes.splitlines() if line.startswith("| ")]
    assert rows[0] == ["| GPU", "Target", "Linux |"]
    assert [row[1:] for row in rows if "RX 7800 XT" in row[0]] == [["gfx1101", "[app-rdna3.tar.gz] |"]]
    assert [row[1:] for row in rows if "RX 9070 XT" in row[0]] == [["gfx1201", "[app-rdna4.tar.gz] |"]]
    assert link.replace("(", ": ").removesuffix(")") in release.notes.splitlines()
    # With a target, GitHub would refuse a tagged commit whose workflows differ from the default branch's.
    assert [call for call in lab.github.gh_calls if "--target" in call] == []


def test_a_manual_run_publishes_only_when_it_is_told_to_and_has_a_tag_that_fits(quick, lab):
    commit = quick.configure(ONE).commit()

    run = quick.passes(events.dispatch())

    assert Package(run.files[f"app-dev-{commit[:7]}.tar.gz"]).targets == TARGETS
    assert lab.github.gh_calls == []

    quick.passes(events.dispatch({"publish": True, "tag": "v2"}))

    (release,) = lab.github.releases
    assert_complete(release, "app-v2.tar.gz")
    assert lab.github.tags == {"v2": commit}

    quick.write("later", "change")
    for tag, message in (("", "run the workflow from a tag"), ("v2", "on another commit"), ("a b", "only letters")):
        run = quick.start(events.dispatch({"publish": True, "tag": tag}))

        assert message in run.job("prepare").log
        assert (run.job("prepare").result, run.artifacts) == ("failure", {})
    assert lab.github.releases == [release]


def test_a_partial_upload_stays_a_draft_and_a_rerun_completes_it(quick, lab):
    lab.skip_pauses()
    lab.github.fail_uploads_after(1)

    run = quick.configure(TWO).start()

    (draft,) = lab.github.releases
    assert (run.job("publish").result, draft.draft, list(draft.assets)) == ("failure", True, ["app-rdna3.tar.gz"])

    lab.github.fail_uploads_after(None)
    quick.passes()

    (release,) = lab.github.releases
    assert_complete(release, "app-rdna3.tar.gz", "app-rdna4.tar.gz")


def test_a_draft_that_an_unfinished_run_left_loses_what_is_no_longer_built(quick, lab):
    nightly = {"tag": "next", "schedule": "0 1 * * *"}
    lab.skip_pauses()
    lab.github.fail_uploads_after(1)
    quick.configure(TWO, release=nightly).start(events.schedule())
    assert list(lab.github.releases[0].assets) == ["app-rdna3.tar.gz"]
    lab.github.fail_uploads_after(None)

    quick.configure(ONE, release=nightly).passes(events.schedule())

    (release,) = lab.github.releases
    assert release.assets.keys() == {"app-b1.tar.gz", "SHA256SUMS"}
    assert "app-b1.tar.gz" in release.notes
    assert "rdna" not in release.notes


def test_a_published_release_gains_what_it_lacks_and_keeps_all_that_it_has(quick, lab):
    quick.configure(TWO).passes(events.dispatch())
    (lab.folder / "app-rdna3.tar.gz").write_text("already downloaded by people")
    (lab.folder / "cuda.zip").write_text("another workflow's")
    output_of(lab.run_bash("sha256sum cuda.zip >SHA256SUMS"))
    gh(lab, "release", "create", "v1.0", "--notes=Theirs", "app-rdna3.tar.gz", "cuda.zip", "SHA256SUMS")
    before = lab.github.releases

    # A failed look-up must not pass for "there is no such release".
    lab.github.fail_next_view()
    assert quick.start().job("publish").result == "failure"
    assert lab.github.releases == before

    quick.passes()

    (release,) = lab.github.releases
    assert_complete(release, "app-rdna3.tar.gz", "app-rdna4.tar.gz", "cuda.zip")
    assert (release.notes, release.assets["app-rdna3.tar.gz"].read_text()) == ("Theirs", "already downloaded by people")

    # An immutable release refuses every upload.
    lab.skip_pauses()
    lab.github.fail_uploads_after(0)
    quick.passes()

    assert lab.github.releases == [release]


def test_commit_count_tags_and_a_schedule_with_nothing_new(quick, lab):
    schedule = {"tag": "commit-count", "branches": ["**"], "schedule": "0 1 * * *"}
    commit = quick.configure(ONE, release=schedule).commit()

    quick.passes(events.push_branch())
    quick.passes(events.push_branch("fix/it"))
    idle = [quick.passes(events.schedule()), quick.write("new", "").passes(events.schedule().on_fork())]

    tags = ["b2", f"fix-it-b2-{commit[:7]}"]
    assert lab.github.tags == dict.fromkeys(tags, commit)
    for release, tag in zip(lab.github.releases, tags, strict=True):
        assert_complete(release, f"app-{tag}.tar.gz")
    assert [run.artifacts for run in idle] == [{}, {}]
    assert "b2 is already released" in idle[0].log

    lab.github.variables["ROCM_SCHEDULES"] = "true"
    quick.passes(events.schedule().on_fork())

    assert lab.github.releases[-1].tag == "b3"


def test_next_is_the_highest_tag_plus_one(quick, lab):
    quick.configure(ONE, release={"tag": {"from": "next", "first": 8}, "schedule": "0 1 * * *"})

    quick.passes(events.schedule())
    for tag in ("b9", "b010", "b99-rc", "v200"):
        git_repositories.git(quick.root, "tag", tag)
    quick.passes(events.schedule())

    assert [release.tag for release in lab.github.releases] == ["b8", "b11"]


def test_a_rolling_release_moves_and_drops_only_its_own_stale_assets(quick, lab):
    rolling = {"tag": "rolling", "branches": ["main"]}
    quick.configure(TWO, release=rolling).passes(events.push_branch())
    (lab.folder / "theirs.txt").write_text("uploaded by someone else")
    gh(lab, "release", "upload", "rocm-rolling", "theirs.txt")
    groups = {"targets": {"rdna3": "gfx1102", "cdna": "gfx942"}}

    quick.configure({"linux": TWO["linux"] | groups}, release=rolling).passes(events.push_branch())

    (release,) = lab.github.releases
    assert release.assets.keys() == {"app-rdna3.tar.gz", "app-cdna.tar.gz", "theirs.txt", "SHA256SUMS"}
    assert_complete(release, "app-rdna3.tar.gz", "app-cdna.tar.gz")
    assert Package(release.assets["app-rdna3.tar.gz"]).targets == ["gfx1102"]
    assert lab.github.tags == {"rocm-rolling": quick.commit()}
    assert "app-cdna" in release.notes
    assert "app-rdna4" not in release.notes


def test_a_rolling_release_that_was_made_a_draft_is_published_again_on_the_new_commit(quick, lab):
    first = quick.configure(ONE, release={"tag": "rolling", "branches": ["main"]}).commit()
    quick.passes(events.push_branch())
    gh(lab, "release", "edit", "rocm-rolling", "--draft")
    assert (lab.github.releases[0].draft, lab.github.tags) == (True, {"rocm-rolling": first})

    quick.write("later", "change").passes(events.push_branch())

    (release,) = lab.github.releases
    assert_complete(release, "app-rocm-rolling.tar.gz")
    assert lab.github.tags == {"rocm-rolling": quick.commit()} != {"rocm-rolling": first}
    assert Package(release.assets["app-rocm-rolling.tar.gz"]).info["source_commit"] == quick.commit()
