from tests.support.services import copr, koji  # noqa: F401
