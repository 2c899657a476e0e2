"""Makes the test distribution ahead of time, and prints the settings that use it from a shell."""

import shlex

from tests.support.distro import prepare

distro = prepare()
for name, value in distro.environment.items():
    print(f"export {name}={shlex.quote(value)}")
print(f"LAB=({shlex.join(distro.options())})")
