"""Random specs, and what must hold for any spec. The tests and the fuzzer share them."""

import subprocess

from buildaudit.errors import BuildauditError
from buildaudit.model.build import Build, SpecFile
from buildaudit.model.record import to_json
from buildaudit.spec.bconds import evaluate_with_bconds
from buildaudit.spec.doubts import MARK
from buildaudit.spec.edit import as_patch, edit_requirements, to_bytes, why_not_editable
from buildaudit.spec.recorder.insert import with_recorder
from buildaudit.spec.recorder.macros import without_recorder
from tests.support.specs import FEDORA, evaluated, spec_text

# None of these runs a shell or Lua, so rpm can be given whatever they make.
GRAMMAR = {
    "N": [
        *("0", "1", "2", "7", "010", "46341", "2147483647", "4294967297", "20240101120000"),
        *("%n", "0%{?m}", "%{with x}", "%{without x}", "%{defined m}", "%[«N»]", "%{expr:«N»}"),
        *("(«N»)", "-«N»", "!«N»", "!«S»", "«N» «O» «N»", "«N»«O»«N»", "(«N» «O» «N»)", "«N» ? «N» : «N»"),
        *("(«S» «C» «S»)", '(v"«V»" «C» v"«V»")', '(v"«V»" «C» v"«V»")'),
    ],
    "O": ["+", "-", "*", "/", "&&", "||", "«C»"],
    "C": ["==", "!=", "<", "<=", ">", ">="],
    "S": ['""', '"«W»"', '"a || (b"', "«S» + «S»", "(«S» || «S»)", "(«N» ? «S» : «S»)"],
    "V": ["1", "1.0", "1.10", "1.9", "1~rc1", "1^git", "1a", "01", "1-1", "1-2.a", "2:0", "0:1", "%version"],
    "W": [
        *("a", "b.c", "B", "«W»«W»", "%{name}", "%{w}", "%{?m}", "%{?m:«W»}", "%{!?m:«W»}", "%{?!w:«W»}"),
        *("%{expand:«W»}", "%{suffix:«W»}", "%{basename:a/«W»}"),
        *("%{dirname:a//«W»}", "%{shrink: «W» }", "%{f «W»}", "%{f -o «W» «W»}", "%{f:«W»}", "%[«S»]"),
    ],
    "D": ["p«W»", "p%[«N»]", "p«W» >= «V»", "(p«W» or (q and r«W» = «V»))", "«D», «D»", "«D» «D»"],
    "L": [
        *("BuildRequires: «D»", "BuildRequires: «D»", "%{?m:BuildRequires: «D»}", "«L»\n«L»", "«L»\n«L»"),
        *("%if «N»\n«L»\n%endif", "%if «N»\n«L»\n%elif «N»\n«L»\n%else\n«L»\n%endif"),
        *("%ifarch s390x %{?m:x86_64}\n«L»\n%endif", "%global m 3", "%undefine m", "%global n %[«N»]"),
        *("%global w a«W»", "%define w a\\.b", "%define w {a}", "%{!?m:%global m 1}", "%dnl %global m 1"),
    ],
}
START = "%global n 5\n%global w w\n%undefine m\n%bcond x 1\n%define f(o:) %{?1}%{-o:o%{-o*}}%#\n"
# What stands before, in the middle and after, to be repeated far past each limit.
PUMPS = [
    ("%if ", "(", "1", ")", "\n%endif"),
    ("%if ", "!(", "1", ")", "\n%endif"),
    ("%if ", "0 ? 1 : ", "1", "", "\n%endif"),
    ("%if ", "1 ? ", "1", " : 0", "\n%endif"),
    ("%if 2", " * 1000001", "", "", "\n%endif"),
    ("%if ", "9", "", "", "\n%endif"),
    ("", "%if 1\n", "", "%endif\n", ""),
    ("BuildRequires: a", "%[", "1", "]", ""),
    ("BuildRequires: a", "%{expr:", "1", "}", ""),
    ("BuildRequires: a", "%{?name:", "1", "}", ""),
    ("BuildRequires: a", "%{?unheard_of:", "1", "}", ""),
    ("BuildRequires: a", "%{expand:", "1", "}", ""),
    ("%global a 9\n", "%global a %[%a * %a]\n", "", "", ""),
    ("%global a 3\n", "%global a %{expr:%a * %a}\n", "", "", ""),
    ("%global a x\n", '%global a %["%a" + "%a"]\n', "", "", ""),
    ("%global a x\n", "%global a %a%a\n", "", "", ""),
    ("BuildRequires: ", "(a or ", "b", ")", ""),
    ("Requires: ", "(a or ", "b", ")", ""),
    ("BuildRequires: a >= ", "1.2.3.", "4", "", ""),
    ("Version: ", "1.2.3.", "4", "", ""),
    ("%package ", "long-", "name", "", ""),
    ("%define f(a) x\n%f -", "aaaaaaaaaa", "", "", ""),
]


def pumped(pump, times):
    before, opening, middle, closing, after = pump
    return spec_text(before + opening * times + middle + closing * times + after)


def _derived(random, symbol, depth):
    choices = GRAMMAR[symbol]
    ends = [each for each in choices if "«" not in each] or choices[:1]
    first, *rest = random.choice(choices if depth > 0 else ends).split("«")
    return first + "".join(_derived(random, part[0], depth - 1) + part[2:] for part in rest)


def valid_spec(random):
    return spec_text(START + "\n".join(_derived(random, "L", 5) for _ in range(3)))


def damaged_spec(random):
    text = valid_spec(random)
    for _ in range(random.randrange(4)):
        at, length = random.randrange(len(text)), random.randrange(12)
        piece = text[at : at + length] * random.choice([0, 2, 70, 3000])
        text = (
            text[:at]
            + piece
            + random.choice(["", *'%{}[]()"\\\n\r?!:\ufeff\U000f0000'])
            + text[at + length :]
        )
    return text


def check_any(text):
    """Each reader gives a result or names the file, and the requirements that can be edited can all go."""
    try:
        recorded = with_recorder(to_bytes(text), "demo.spec").decode()
        assert without_recorder(recorded).rstrip("\n") == without_recorder(text).rstrip("\n")
    except BuildauditError as error:
        assert error.message.startswith("demo.spec")
    try:
        spec = evaluate_with_bconds(SpecFile("demo.spec", text), Build(chroot=FEDORA))
    except BuildauditError as error:
        assert error.message.startswith("demo.spec")
        return
    assert not MARK.search(to_json([spec.requirements, spec.notes, spec.name, spec.version]).decode())
    assert all(each.active is not None or each.unknown_because for each in spec.requirements)
    editable = [each for each in spec.requirements[:20] if why_not_editable(text, each) is None]
    edited = edit_requirements(text, dict.fromkeys(editable, ()))
    assert bool(as_patch("demo.spec", text, edited)) == bool(editable)


def disagreement_with_rpm(text, folder):
    """None where either refuses or something is unknown, and otherwise what only one of the two finds."""
    try:
        spec = evaluated(text)
    except BuildauditError:
        return None
    if any(each.unknown_because for each in spec.requirements) or not spec.complete:
        return None
    (folder / "demo.spec").write_text(text)
    query = ["rpmspec", "--target", "x86_64", "-q", "--buildrequires", folder / "demo.spec"]
    ran = subprocess.run(query, capture_output=True, text=True, errors="replace")
    ours = {each.text for each in spec.requirements if each.active}
    return None if ran.returncode else ours ^ set(ran.stdout.splitlines())
