"""A log, or a folder of mock's results, on any web server."""

from urllib.parse import unquote, urlsplit

from buildaudit.sources.origin import Origin, RemoteFile, is_file_name
from buildaudit.sources.remote.files import MOCK_LOGS, files_in, listed_names


def locate_url(url: str) -> Origin:
    parts = urlsplit(url)
    name = unquote(parts.path.rpartition("/")[2])
    if not name and not parts.query:
        return Origin(url=url, files=files_in(url.rstrip("/") + "/", listed_names(url)))
    log = name.removesuffix(".gz")
    if log in MOCK_LOGS and not parts.query:
        # Each of mock's logs tells a part: root.log has the packages, and build.log the failure.
        names = [name] + [other + name.removeprefix(log) for other in MOCK_LOGS if other != log]
        return Origin(url=url, files=files_in(url.rpartition("/")[0] + "/", names))
    name = name if is_file_name(name) else "download.log"
    return Origin(url=url, files=(RemoteFile(name, "log", (url,)),), only_file=name)
