"""`gh cache`."""

from tests.lab.inside.flags import Flags
from tests.lab.inside.gh.call import Call, print_fields

_FIELDS = ("createdAt", "id", "key", "lastAccessedAt", "ref", "sizeInBytes", "version")
_SORT_FIELDS = {"created_at": "createdAt", "last_accessed_at": "lastAccessedAt", "size_in_bytes": "sizeInBytes"}


def list_all(call: Call) -> None:
    flags = call.flags(options="json jq/q key/k ref/r limit/L sort/S order/O")
    field = _SORT_FIELDS[flags.value("sort", "last_accessed_at")]
    entries = sorted(
        (entry for entry in _on_ref(call, flags) if entry["key"].startswith(flags.value("key"))),
        key=lambda entry: (entry[field], entry["id"]),
        reverse=flags.value("order", "desc") == "desc",
    )[: int(flags.value("limit", "30"))]
    print_fields(flags, entries, _FIELDS, "".join(f"{entry['id']}\t{entry['key']}\n" for entry in entries))


def delete(call: Call) -> None:
    flags = call.flags("all/a succeed-on-no-caches", "ref/r")
    everything = flags.is_on("all")
    wanted = flags.expect_words(0, 0) if everything else flags.expect_words(1, 1)
    doomed = [each for each in _on_ref(call, flags) if everything or wanted[0] in (each["key"], str(each["id"]))]
    if not doomed and not (everything and flags.is_on("succeed-on-no-caches")):
        raise SystemExit(f"X Could not find a cache matching {' '.join(wanted)}")
    call.state["caches"] = [entry for entry in call.state["caches"] if entry not in doomed]


def _on_ref(call: Call, flags: Flags) -> list[dict]:
    return [entry for entry in call.state["caches"] if flags.value("ref") in ("", entry["ref"])]
