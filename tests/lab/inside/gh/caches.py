"""`gh cache`."""

from tests.lab.inside.gh.call import Call, print_fields


def list_all(call: Call) -> None:
    flags = call.flags(options="json jq/q key/k ref/r limit/L sort/S order/O")
    if flags.value("sort") != "created_at":
        raise SystemExit("the stand-in gh sorts caches only by created_at")
    entries = [
        entry
        for entry in call.state["caches"]
        if entry["key"].startswith(flags.value("key")) and flags.value("ref") in ("", entry["ref"])
    ]
    entries = entries[::-1] if flags.value("order", "desc") == "desc" else entries
    print_fields(flags, entries[: int(flags.value("limit", "30"))], ("id", "key", "ref"))


def delete(call: Call) -> None:
    (key,) = call.flags().expect_words(1, 1)
    kept = [entry for entry in call.state["caches"] if entry["key"] != key]
    if kept == call.state["caches"]:
        raise SystemExit(f"X Could not find a cache matching {key}")
    call.state["caches"] = kept
