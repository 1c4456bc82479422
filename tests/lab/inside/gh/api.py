"""`gh api`, for moving a tag."""

import re

from tests.lab.inside.flags import Flags
from tests.lab.inside.gh.call import Call
from tests.lab.inside.layout import REPOSITORY_NAME


def request(call: Call) -> None:
    flags = Flags(call.arguments, "silent", "method/X field/F raw-field/f")
    (endpoint,) = flags.expect_words(1, 1)
    fields = dict(field.split("=", 1) for field in flags.all("field") + flags.all("raw-field"))
    match = re.fullmatch(f"repos/{REPOSITORY_NAME}/git/(refs/tags/.+)", endpoint)
    if not match or flags.value("method") != "PATCH":
        raise SystemExit(f"the stand-in gh does not know: api {endpoint}")
    if not call.commit(match[1]) or call.git("update-ref", match[1], fields["sha"]) is None:
        raise SystemExit("gh: Reference does not exist (HTTP 422)")
