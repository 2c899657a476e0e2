import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildaudit.audit.gate.policy import Budget, Ignore, Policy
from buildaudit.audit.gate.policy_file import MAX_BYTES, read_policy
from buildaudit.errors import BuildauditError

FROZEN = Path(__file__).parents[2] / "data/formats/policy-1.yaml"


def test_version_1_still_opens():
    assert read_policy(FROZEN) == Policy(
        fail_on=("error", "no-evidence"),
        baseline=FROZEN.with_name("baseline.json"),
        budgets=(
            Budget(scope="buildroot", measure="packages", limit=400),
            Budget(scope="buildroot", measure="download_size", limit=300_000_000),
            Budget(scope="added", measure="installed_size", limit=1_610_612_736),
            Budget(scope="buildroot", measure="packages", growth=True, limit=10),
            Budget(scope="added", measure="download_size", growth=True, limit=5, in_percent=True),
        ),
        ignores=(
            Ignore(
                code="no-evidence", subject="perl(Test::*)", reason="Loaded by the tests without a trace."
            ),
            Ignore(code="in-base", reason="We list what we use."),
        ),
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    for name, data in (
        ("a", FROZEN.read_bytes()),
        ("b", FROZEN.read_text().replace("\n", "\r\n").encode(encoding)),
    ):
        (tmp_path / name).write_bytes(data)
    assert read_policy(tmp_path / "a") == read_policy(tmp_path / "b")


V = "version: 1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("fail_on: error", ":1: the policy has no `version`"),
        ("version: 2\nnew_key: 1", "has version 2, and this release reads 1"),
        ("- a", "must be `key: value` lines"),
        (V + "budget: {}", ":2: unknown key `budget` in the policy"),
        (V + "budgets:\n  added:\n    size: 1", ":4: unknown key `size` in budgets.added"),
        (V + "fail_on: info\nfail_on: error", ":3: duplicate key `fail_on`"),
        (V + "budgets:\n  added: {packages: 1, packages: 9}", "duplicate key `packages`"),
        (V + "budgets:\n  added:", "budgets.added sets no limit"),
        (V + "budgets:\n  added:\n    packages:", "added.packages needs one value"),
        (V + "budgets:\n  added:\n    packages: 1.000", "`1.000`, which is no limit"),
        (V + "budgets:\n  added:\n    packages: 5%", "`5%`, which is no limit"),
        (V + "budgets:\n  added:\n    packages: -1", "`-1`, which is no limit"),
        (V + "budgets:\n  added:\n    download_size: 300M", "`300M`, which is no limit"),
        (V + "fail_on: [warnings]", "`warnings` is no severity or finding code"),
        (V + "ignore:\n  - code: duplicate", ":3: an ignore has no `reason`"),
        (V + "ignore:\n  - {code: duplicate, reason: ' '}", "reason needs one value"),
        (V + "ignore:\n  - {code: unused, reason: r}", "`unused` is no finding code"),
        (V + "budgets:\n\tadded: 1", ":3: not valid YAML"),
        (V + "---\n" + V, "not valid YAML"),
        (V + "ignore: " + "[" * 5000, "nests too deeply"),
        (V + "#" * MAX_BYTES, "larger than the limit"),
        (V + "# Andr\xe9", "not plain UTF-8"),
    ],
    ids=lambda value: value[-30:],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "policy.yaml").write_text(text, encoding="latin-1")
    with pytest.raises(BuildauditError, match=re.escape(message)):
        read_policy(tmp_path / "policy.yaml")


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("```yaml\n" + V + "```", "Line 1 is a Markdown fence"),
        (V + "budgets:\n\tadded: 1", "Line 3 is indented with a tab"),
        ("version:\xa01\nfail_on: error", "Line 1 has a no-break space"),
        (V + "budgets:\n\xa0\xa0added:\n\xa0\xa0\xa0\xa0packages: 1", "Line 3 has a no-break space"),
    ],
)
def test_what_pasting_left_behind_is_named(tmp_path, text, hint):
    (tmp_path / "policy.yaml").write_text(text)
    with pytest.raises(BuildauditError) as refusal:
        read_policy(tmp_path / "policy.yaml")
    assert refusal.value.hint.startswith(hint)


@given(st.integers(0, 400), st.integers(0, 12), st.text("&*!:-[]{}|>'\"\\ \n#?%ua0", max_size=6))
def test_any_damage_gives_a_policy_or_a_message(tmp_path_factory, at, length, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    text = FROZEN.read_text()
    path.write_text(text[:at] + junk + text[at + length :])
    with contextlib.suppress(BuildauditError):
        assert all(ignore.reason for ignore in read_policy(path).ignores)
