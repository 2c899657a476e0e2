# Frozen: every later release must read this file.
version: 1
fail_on: [error, no-evidence]
baseline: baseline.json
budgets:
  buildroot:
    packages: 400
    download_size: 300 MB
  added:
    installed_size: 1.5 GiB
  buildroot_growth:
    packages: 10
  added_growth:
    download_size: 5%
ignore:
  - code: no-evidence
    subject: perl(Test::*)
    reason: Loaded by the tests without a trace.
  - code: in-base
    reason: We list what we use.
