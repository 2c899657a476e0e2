"""The HTML report in real Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from buildaudit.render.formats import render
from buildaudit.render.report import Bar, Report, Section, Table, Tile, Timeline, Treemap, size_cell
from buildaudit.render.views.survey import survey_report
from tests.support.cli import ROOT, buildaudit
from tests.support.joint import build_in, saved
from tests.support.logs import LAB, Row, installed
from tests.support.mass_rebuild import Rebuild, compiler
from tests.support.needs import need

SIZES = {"b": 900, "a": 5_000_000, "c": 2048, "unknown": None} | {f"more{n}": 1000 + n for n in range(6)}
TILES = [Tile("big", 600, group="x"), Tile("half", 300, group="y"), Tile("small", 100, group="y")]
REPORT = Report(
    "title",
    "answer",
    [
        Section("t", "Sizes", [Table(["name", "size"], [[n, size_cell(s)] for n, s in SIZES.items()])]),
        Section("c", "Charts", [Treemap("map", TILES), Timeline([Bar("x", 0, 0, 30), Bar("y", 0, 30, 10)])]),
        Section("d", "Folded", [Table(["inner"], [["inside"]])], detail=True),
    ],
)
EXAMPLE = ROOT / "reports" / "tvm019" / "audit.html"


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=offline, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test if it reports an error or asks for anything but itself."""
    context = browser.new_context(offline=True)
    events = []

    def open_page(html):
        path = tmp_path / "report.html"
        path.write_text(html)
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert events == []


def names(page):
    return page.locator("#t tbody tr:visible td:first-child").all_text_contents()


def test_search_sort_and_unfold_by_keyboard_alone(visit):
    page = visit(render(REPORT, "html"))
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("MORE3")
    assert names(page) == ["more3"]
    page.keyboard.press("Control+a")
    page.keyboard.press("Delete")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert names(page)[:2] + names(page)[-2:] == ["a", "c", "b", "unknown"]
    page.keyboard.press("Enter")
    assert names(page)[-1] == "a"
    assert not page.get_by_text("inside").is_visible()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.get_by_text("inside").is_visible()


def test_areas_and_lengths_are_in_proportion(visit):
    page = visit(render(REPORT, "html"))
    areas = [box["width"] * box["height"] for box in (t.bounding_box() for t in page.locator(".tile").all())]
    assert [round(10 * area / sum(areas)) for area in areas] == [6, 3, 1]
    first, second = (bar.bounding_box() for bar in page.locator(".track i").all())
    assert first["width"] == pytest.approx(3 * second["width"], abs=1)
    assert second["x"] == pytest.approx(first["x"] + first["width"], abs=1)


def test_a_logs_words_stay_text(visit, report_saying):
    words = "\"'><img src=x onerror=alert(1)></pre></title></script><script>alert(1)</script>{{ 7*7 }}"
    plain, hostile = (visit(render(report_saying(text), "html")) for text in ("plain", words))
    shape = "elements => elements.map(element => element.tagName + element.getAttributeNames())"
    assert hostile.eval_on_selector_all("*", shape) == plain.eval_on_selector_all("*", shape)
    assert hostile.locator(".answer").text_content() == words


def test_the_example_fits_a_phone_with_everything_unfolded(visit):
    page = visit(EXAMPLE.read_text())
    page.set_viewport_size({"width": 360, "height": 640})
    page.eval_on_selector_all("details", "all => all.forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".answer").bounding_box()["y"] < 150


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_example_is_readable_in_both_schemes(visit, scheme):
    page = visit(EXAMPLE.read_text())
    page.emulate_media(color_scheme=scheme)
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (luminance(paper) < 0.5) == (scheme == "dark")
    colours = "all => all.map(one => getComputedStyle(one)).map(css => [css.color, css.backgroundColor])"
    for ink, ground in set(map(tuple, page.eval_on_selector_all("td, dt, p, .tile, mark, pre", colours))):
        dark, light = sorted([luminance(ink), luminance(paper if ground.startswith("rgba") else ground)])
        assert (light + 0.05) / (dark + 0.05) >= 4.5, (ink, ground)


def test_phases_without_a_start_follow_one_another(visit):
    bars = [Bar("a", 0, None, 10), Bar("b", 0, None, 30), Bar("in b", 1, None, 5), Bar("c", 0, None, 10)]
    page = visit(render(Report("t", "a", [Section("s", None, [Timeline(bars)])]), "html"))
    starts = page.eval_on_selector_all(".track i", "all => all.map(bar => bar.style.left)")
    assert starts == ["0%", "20%", "20%", "80%"]


def test_an_audit_has_its_charts_and_shows_its_costs_on_a_phone(visit):
    page = visit(buildaudit("audit", ROOT / "specs/tvm019", "--format", "html").out)
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.locator(".treemap").is_visible()
    assert page.locator(".timeline").is_visible()
    assert page.locator("header code").text_content() == "buildaudit prove"
    assert page.eval_on_selector("#candidates .table", "frame => frame.scrollWidth <= frame.clientWidth")
    cost = page.locator("#heaviest td", has_text="619 MiB").bounding_box()
    assert cost["x"] + cost["width"] <= 360


def test_a_box_of_the_treemap_leads_to_its_line_also_past_a_search(visit):
    page = visit(EXAMPLE.read_text())
    for _ in range(2):
        page.locator('.tile[title^="libcudnn9-cuda-13,"]').click()
        row = page.locator("#requirements tr:target")
        assert row.is_visible()
        assert row.locator("td").all_text_contents()[:2] == ["libcudnn9-devel-cuda-13", "57"]
        assert 0 <= row.bounding_box()["y"] < page.viewport_size["height"]
        page.locator("#requirements input").fill("doxygen")


def test_a_heavy_package_that_lines_share_leads_to_each_of_them(visit):
    page = visit(EXAMPLE.read_text())
    tile = page.locator('[aria-label^="shared,"] .tile').first
    name = tile.get_attribute("title").partition(",")[0]
    tile.click()
    assert page.locator("#packages tr:target td").first.text_content() == name
    link = page.locator("#packages tr:target a").last
    requirement = link.text_content()
    link.click()
    line = int(page.locator("#requirements tr:target td").nth(1).text_content())
    assert requirement in (ROOT / "specs/tvm019/tvm019.spec").read_text().splitlines()[line - 1]


def test_a_verdict_leads_to_its_evidence_among_the_numbered_lines_of_the_log(visit):
    page = visit(buildaudit("audit", LAB / "dnf4-rebuild", "--format", "html").out)
    page.locator("#requirements summary").click()
    page.locator("#requirements tr", has_text="m4").get_by_role("link").click()
    excerpt = page.locator("figure:target")
    assert excerpt.is_visible()
    assert "m4" in excerpt.locator("mark").text_content()
    log = (LAB / "dnf4-rebuild/build.log").read_text().splitlines()
    shown = [line.split(" ", 1) for line in excerpt.locator(".line").all_text_contents()]
    assert len(shown) == 5
    assert all(text and log[int(number) - 1].startswith(text) for number, text in shown)


def test_a_line_of_a_joint_audit_stays_in_sight_and_leads_to_its_evidence(visit, tmp_path):
    runs = {"x86_64": "flex", "aarch64": "flex", "s390x": "bison flex"}
    builds = saved(tmp_path, *(build_in(f"fedora-43-{arch}", words) for arch, words in runs.items()))
    page = visit(buildaudit("audit", *builds, "--format", "html").out)
    page.set_viewport_size({"width": 360, "height": 640})
    page.eval_on_selector("#requirements .table", "frame => frame.scrollLeft = frame.scrollWidth")
    name = page.locator("#requirements").get_by_role("link", name="bison")
    assert name.bounding_box()["x"] >= 0
    name.click()
    assert page.locator("#reasons tr:target td").first.text_content() == "bison"
    page.locator("#reasons tr", has_text="bison").get_by_role("link").click()
    assert page.locator("figure:target b").text_content() == "bison (used in fedora-43-s390x)"
    assert page.locator("figure:target mark").is_visible()


def test_every_package_of_a_large_diff_is_found_also_inside_its_group(visit, tmp_path):
    names = ["gcc", "libgcc", "cpp", *(f"other{number}" for number in range(300))]
    for side, version in (("old", "15.1-1"), ("new", "16.0-1")):
        rows = [
            Row(name, version if "other" not in name else f"{n}.{version}") for n, name in enumerate(names)
        ]
        (tmp_path / side).write_text(installed("dnf4", rows))
    page = visit(buildaudit("diff", tmp_path / "old", tmp_path / "new", "--format", "html").out)
    finder = page.get_by_placeholder("Find in every table")
    finder.fill("libgcc")
    (group,), (own,) = (page.locator(f"#{key} tbody tr:visible").all() for key in ("packages", "versions"))
    assert group.locator("td").first.text_content() == "gcc (+2)"
    assert own.locator("td").all_text_contents()[:4] == ["libgcc", "upgrade, major", "15.1-1", "16.0-1"]
    finder.fill("")
    assert not page.locator("#versions table").is_visible()


def test_a_culprit_leads_to_its_builds_in_one_click(visit, tmp_path):
    rebuild = Rebuild(tmp_path)
    for number in range(40):
        flag = "-Wint-conversion" if number < 37 else "-Wreturn-mismatch"
        rebuild.add(f"p{number}", compiler(f"wrong [{flag}]"))
    page = visit(render(survey_report(rebuild.survey(before=False)), "html"))
    page.get_by_role("link", name="-Wreturn-mismatch").click()
    rows = page.locator("table:has(tr:target) tbody tr")
    assert rows.locator("td:nth-child(2)").all_text_contents() == ["p37", "p38", "p39"]
    assert all(0 <= row.bounding_box()["y"] < page.viewport_size["height"] for row in rows.all())
