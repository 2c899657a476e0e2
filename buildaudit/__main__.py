from buildaudit.cli.main import run

raise SystemExit(run())
