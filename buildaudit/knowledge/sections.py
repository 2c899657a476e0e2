"""The sections of a spec, and the steps in which rpmbuild runs them."""

BUILD_SCRIPTS = ("%prep", "%generate_buildrequires", "%conf", "%build", "%install", "%check")
"""In the order in which they run."""
BEFORE_GENERATED = BUILD_SCRIPTS[:2]
"""These run with only the spec's own BuildRequires installed."""
SCRIPT_STEPS = ("%mkbuilddir", *BUILD_SCRIPTS)
PACKING_STEPS = ("%doc", "%license")
CLEANING_STEPS = ("%clean", "rmbuild", "--clean")
AFTER_BUILD = "post-build checks"
"""The phase of a failure that comes when the RPMs are written."""
SECTIONS = frozenset(
    """package description clean files changelog pre post preun postun pretrans posttrans preuntrans
    postuntrans verifyscript trigger triggerin triggerun triggerprein triggerpostun filetriggerin
    filetriggerun filetriggerpostun transfiletriggerin transfiletriggerun transfiletriggerpostun sourcelist
    patchlist end""".split()  # noqa: SIM905
) | {name.removeprefix("%") for name in BUILD_SCRIPTS}
"""Every heading, without its `%`."""


def scripts_after(step: str) -> tuple[str, ...]:
    return SCRIPT_STEPS[SCRIPT_STEPS.index(step) + 1 :]
