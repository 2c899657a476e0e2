from tests.support.services import copr  # noqa: F401
